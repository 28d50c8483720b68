;;; llm-test-settings.el --- The table of settings  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; Every setting is named here once.  Its Lisp variable, the check of its value,
;; its option of the command and its row in the manual are made from that.
;; `make schemas' writes the rows.

;;; Code:

(require 'llm-test-loader)
(require 'llm-test-setting)

(defgroup llm-test nil
  "Plain-language tests of what a user sees."
  :group 'tools
  :prefix "llm-test-")

;;;; Runs

(llm-test--define-setting "LLM_TEST_SPECS"
  "The folder of the specs, unless some have been registered."
  :kind text :default "llm-tests" :topic child)

(llm-test--define-setting llm-test-mode
  "Whether a test replays its [recording](scripts.md) or asks a model.
It is `auto`, `replay`, `record`, `live` or `update`."
  :environment "LLM_TEST_MODE" :kind (choice auto replay record live update) :default 'auto
  :topic mode)

(llm-test--define-setting llm-test-jobs
  "How many tests are in flight at once.
Unless you set it, work that needs no model uses all cores where there are
more than four."
  :environment "LLM_TEST_JOBS" :kind (number 1 256) :default 4 :topic child)

(llm-test--define-setting "LLM_TEST_SHARD"
  "The part of the selected tests to run.
`2/3` runs every third test from the second on, and skips the others."
  :kind text :topic suite)

(llm-test--define-setting "LLM_TEST_ONLY"
  "The name of the one test to run.
The end of a name is enough, such as `steep/brew` or `brew`, if only one test
has it.  A value that names no single test ends a batch run with status 2."
  :kind text :topic suite)

(llm-test--define-setting llm-test-report-directory
  "The folder for the [reports](../ci.md#the-report)."
  :environment "LLM_TEST_REPORT_DIR" :kind text :topic suite)

(llm-test--define-setting "LLM_TEST_LABEL"
  "A word that tells this run from others in a [merged report](../ci.md#merging)."
  :kind text :topic suite)

(llm-test--define-setting llm-test-verbose
  "Whether a failure comes with its steps, its messages and its whole screen."
  :environment "LLM_TEST_VERBOSE" :kind (choice t nil) :topic suite)

;;;; The child

(llm-test--define-setting "LLM_TEST_ENV"
  "The names of more variables that the child gets, as with `:env`."
  :kind list :topic child)

(llm-test--define-setting llm-test-confine
  "Whether the child is [confined](child.md#confinement).
`0` or nil turns that off.  Where the kernel cannot confine, `1` or t makes
each test an error, and `auto` runs it.  By default only your own steps run
there."
  :environment "LLM_TEST_CONFINE" :kind (choice nil t auto default) :default 'default
  :shown "where the kernel can" :topic child)

(llm-test--define-setting llm-test-readable
  "More files and folders that a confined child may read and run."
  :environment "LLM_TEST_READABLE" :kind list :risky t :topic child)

(llm-test--define-setting llm-test-emacs-executable
  "The program that the child runs."
  :kind text :default (expand-file-name invocation-name invocation-directory)
  :shown "the running Emacs" :risky t)

(llm-test--define-setting llm-test-other-emacsen
  "Other Emacs programs, on each of which a new script must
[replay before it is saved](../keeping.md#several-versions-of-emacs)."
  :environment "LLM_TEST_OTHER_EMACSEN" :kind list :risky t :topic suite)

(llm-test--define-setting llm-test-frame-width
  "The columns of the child's frame, unless the spec gives a `width`."
  :kind (number 20 500) :default 80)

(llm-test--define-setting llm-test-frame-height
  "The rows of the child's frame, unless the spec gives a `height`."
  :kind (number 8 200) :default 40)

(llm-test--define-setting llm-test-timeout
  "Seconds for one action, and for the child's start, which gets at least 15."
  :kind (number 0.1 86400) :default 30)

(llm-test--define-setting llm-test-check-timeout
  "Seconds that a check waits when it gives none.
Raise it on a slow machine: with 6, every timeout and wait of a script is
three times as long too."
  :environment "LLM_TEST_CHECK_TIMEOUT" :kind (number 0.0 3600) :default 2 :topic child)

;;;; The model

(llm-test--define-setting llm-test-provider
  "The [model](models.md) to ask: \"api/model\", \"stdio\", a plist or an `llm` provider.
The plist has `:api` and `:model`.  It may have a `:url`, a `:key` that is a
string or a function, an alist of `:headers`, and `:parameters` for each
request's body.  If this is nil, `LLM_TEST_PROVIDER_ELISP` or else
`LLM_TEST_MODEL` decides."
  :kind provider :risky t)

(llm-test--define-setting "LLM_TEST_PROVIDER_ELISP"
  "A Lisp form whose value is a provider."
  :kind text :topic model)

(llm-test--define-setting "LLM_TEST_MODEL"
  "The model to ask, as `api/model` or `stdio`."
  :kind text :topic model)

(llm-test--define-setting "LLM_TEST_BASE_URL"
  "The address of the model's API, unless the provider has a `:url`."
  :kind text :shown "the vendor's" :topic model)

(llm-test--define-setting "LLM_TEST_API_KEY"
  "The key for the model's API, unless the provider has a `:key`."
  :kind text :shown "the vendor's variable")

(llm-test--define-setting "LLM_TEST_HEADERS"
  "More [headers](models.md#headers-and-parameters) for each request."
  :kind text :topic model)

(llm-test--define-setting "LLM_TEST_PARAMETERS"
  "More [parameters](models.md#headers-and-parameters) for each request, as JSON."
  :kind text :topic model)

(llm-test--define-setting llm-test-review
  "Whether a second conversation reviews each pass."
  :environment "LLM_TEST_REVIEW" :kind (choice t nil) :default t :topic model)

(llm-test--define-setting llm-test-snapshots
  "Whether a model gets the `diff` of the snapshot after a step, or the `full` one."
  :environment "LLM_TEST_SNAPSHOTS" :kind (choice diff full) :default 'diff :topic model)

(llm-test--define-setting llm-test-debug
  "Where to log the conversation with the model.
`file` writes `llm-test-debug-*.log` in the current folder, and `1` or t logs
to messages."
  :environment "LLM_TEST_DEBUG" :kind (choice nil t file) :topic model)

(llm-test--define-setting llm-test-max-iterations
  "The most turns that a model gets in one test."
  :kind (number 1 100000) :default 80)

(llm-test--define-setting llm-test-max-tokens
  "The most input plus output tokens of one test, its review included."
  :kind (number 1 1000000000000) :shown "no limit")

(llm-test--define-setting llm-test-max-tool-result-length
  "The most characters of a tool's result.  The snapshot is never cut."
  :kind (number 1 10000000) :default 2000)

(llm-test--define-setting llm-test-warnings-as-errors
  "Whether a model's suggestion fails the test."
  :kind (choice t nil))

(llm-test--define-setting llm-test-instructions
  "Text to add to the model's instructions."
  :kind text)

;;;; Exploring

(llm-test--define-setting "LLM_TEST_EXPLORE"
  "The files or features to explore, with commas between them.
They may be outside the project.  A library `NAME` includes those called `NAME-…`."
  :kind list :topic exploring
  :shown "[the project's](#the-project) libraries, except tests, and those \
that do not load")

(llm-test--define-setting "LLM_TEST_ACTIONS"
  "The number of actions.
Confirming and shrinking findings takes more."
  :kind (number 1 999999999) :shown "2000, and 600 for comparing" :topic exploring)

(llm-test--define-setting "LLM_TEST_SEED"
  "The number from which actions are chosen.
The same seed gives the same findings, with any number of jobs."
  :kind (number 0 999999999) :shown "a new one" :topic exploring)

(llm-test--define-setting "LLM_TEST_AVOID"
  "[A regular expression](../writing.md#masks) for the names of commands that must not run.
Commands that open a browser, mail or a URL never do."
  :kind text :topic exploring)

(llm-test--define-setting "LLM_TEST_SAVE"
  "Whether each new finding or difference is saved as a test.
Unless it is `1`, nothing is written to the project."
  :kind (choice t nil) :topic exploring)

;;;; Mutation

(llm-test--define-setting "LLM_TEST_MUTATE"
  "The `.el` files to mutate, with commas between them.
Each has at most 4 MiB."
  :kind list :topic mutation
  :shown "the project's own libraries that the tests load, except those in `test/`, `tests/` and \
hidden folders")

(llm-test--define-setting "LLM_TEST_MUTANTS"
  "The size of the sample of mutants to run, or `all`.
The sample is the same each time.  Unreached mutants need no run, and are all
counted."
  :kind (number 1 999999999 all) :default 200 :topic mutation)

(llm-test--define-setting "LLM_TEST_SAMPLE"
  "Which sample of that size to take.
`2` takes the next one, which shares no mutant with the first."
  :kind (number 1 999999999) :default 1 :topic mutation)

(llm-test--define-setting "LLM_TEST_SINCE"
  "A git revision.
Only lines that have changed since then are mutated."
  :kind text :topic mutation)

;;;; Values that need more than their kind's check

(defvar llm-test--command-folder nil
  "The project's folder as the command has found it, if the command is running.")

(defun llm-test--start-folder ()
  "Return the folder from which the specs and the package are looked for."
  (or llm-test--command-folder (expand-file-name default-directory)))

(defun llm-test--frame-size ()
  "Return the list of the child's width and height."
  (mapcar #'llm-test--setting '(llm-test-frame-width llm-test-frame-height)))

(defun llm-test--shard ()
  "Return a list of the part and the number of parts in LLM_TEST_SHARD, or nil."
  (when-let* ((text (llm-test--setting "LLM_TEST_SHARD")))
    (let ((numbers (and (string-match-p "\\`[0-9]+ */ *[0-9]+\\'" text)
                        (mapcar #'string-to-number (split-string text "/" t " +")))))
      (unless (and numbers (apply #'<= 1 numbers))
        (user-error "LLM_TEST_SHARD is %S, but must be like 2/3, the second of three parts" text))
      numbers)))

(defun llm-test--report-folder ()
  "Return the absolute name of the folder for reports, or nil."
  (when-let* ((folder (llm-test--setting 'llm-test-report-directory)))
    (expand-file-name folder)))

(defun llm-test--settings-for-module ()
  "Return the settings of a test as the plist that the module takes."
  (list :mode (llm-test--setting 'llm-test-mode)
        ;; The module chooses the number of jobs, unless the user has.
        :jobs (and (llm-test--setting-origin 'llm-test-jobs) (llm-test--setting 'llm-test-jobs))
        :width (llm-test--setting 'llm-test-frame-width)
        :height (llm-test--setting 'llm-test-frame-height)
        :timeout (llm-test--setting 'llm-test-timeout)
        :check-timeout (llm-test--setting 'llm-test-check-timeout)
        :max-tool-result-length (llm-test--setting 'llm-test-max-tool-result-length)
        :debug (pcase (llm-test--setting 'llm-test-debug) ('t 'messages) (target target))
        :agent (list :review (llm-test--setting 'llm-test-review)
                     :full-snapshots (eq (llm-test--setting 'llm-test-snapshots) 'full)
                     :max-iterations (llm-test--setting 'llm-test-max-iterations)
                     :max-tokens (llm-test--setting 'llm-test-max-tokens)
                     :warnings-as-errors (llm-test--setting 'llm-test-warnings-as-errors)
                     :instructions (llm-test--setting 'llm-test-instructions))))

(provide 'llm-test-settings)
;;; llm-test-settings.el ends here
