;;; llm-test-settings.el --- Options, and their values for a test  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; A keyword beats a variable that the user set, which beats the environment.
;; Settings are read and checked each time that tests are queued.

;;; Code:

(require 'seq)
(require 'subr-x)
(require 'llm-test-loader)

(defgroup llm-test nil
  "Plain-language tests of what a user sees."
  :group 'tools
  :prefix "llm-test-")

(defun llm-test--initialize-option (option default)
  "Give OPTION the value of the form DEFAULT, and notice when a user sets it.
Setting it to its default must beat the environment too."
  (if (default-boundp option)
      (unless (get option 'llm-test--set) (put option 'llm-test--set (list t)))
    (set-default option (eval default t))
    (put option 'llm-test--set (list nil)))
  (add-variable-watcher option #'llm-test--note-setting))

(defun llm-test--note-setting (option _value operation _where)
  "Keep, for each binding of OPTION, whether it was set.  OPERATION is the change."
  (pcase operation
    ('let (push t (get option 'llm-test--set)))
    ('unlet (when (cdr (get option 'llm-test--set)) (pop (get option 'llm-test--set))))
    ('set (setcar (get option 'llm-test--set) t))))

(defcustom llm-test-provider nil
  "The model to ask: \"api/model\", \"stdio\", a plist, or an `llm' provider.
The plist has :api and :model.  It may have a :url, a :key that is a string or
a function, an alist of :headers, and :parameters for each request's body.
If nil, LLM_TEST_PROVIDER_ELISP or else LLM_TEST_MODEL decides."
  :type '(choice (const :tag "From the environment" nil) string sexp)
  :risky t)

(defcustom llm-test-mode 'auto
  "Whether a test replays its recording or asks a model.  Also LLM_TEST_MODE."
  :type '(choice (const :tag "Replay, or else ask and record" auto)
                 (const :tag "Only replay" replay)
                 (const :tag "Ask and record" record)
                 (const :tag "Ask, and write nothing" live)
                 (const :tag "Bring recordings up to date" update))
  :initialize #'llm-test--initialize-option)

(defcustom llm-test-jobs 4
  "How many tests are in flight at once.  Also LLM_TEST_JOBS.
Unless either is set, work that needs no model takes all cores if there are
more than four."
  :type 'integer
  :initialize #'llm-test--initialize-option)

(defcustom llm-test-report-directory nil
  "The folder for the HTML, JUnit and JSON reports.  Also LLM_TEST_REPORT_DIR."
  :type '(choice (const nil) directory)
  :initialize #'llm-test--initialize-option)

(defcustom llm-test-review t
  "Whether a second conversation reviews each pass.  Also LLM_TEST_REVIEW."
  :type 'boolean
  :initialize #'llm-test--initialize-option)

(defcustom llm-test-snapshots 'diff
  "Whether a model gets changes or whole snapshots.  Also LLM_TEST_SNAPSHOTS."
  :type '(choice (const diff) (const full))
  :initialize #'llm-test--initialize-option)

(defcustom llm-test-debug nil
  "Where to log the conversation with the model.  Also LLM_TEST_DEBUG."
  :type '(choice (const :tag "Nowhere" nil)
                 (const :tag "To messages" t)
                 (const :tag "To a file in the current folder" file))
  :initialize #'llm-test--initialize-option)

(defcustom llm-test-confine 'default
  "Whether the child is kept from your files and the network.
Also LLM_TEST_CONFINE.  By default it is, wherever the kernel can do that.
Elsewhere your own steps run, and those that a model or a generator chooses
need your consent."
  :type '(choice (const :tag "Where the kernel can, and elsewhere only my own steps" default)
                 (const :tag "No" nil)
                 (const :tag "Yes, or else the test is an error" t)
                 (const :tag "Where the kernel can" auto))
  :initialize #'llm-test--initialize-option)

(defcustom llm-test-readable nil
  "More files and folders that a confined child may read and run.
Also LLM_TEST_READABLE, with commas between them."
  :type '(repeat file)
  :risky t
  :initialize #'llm-test--initialize-option)

(defcustom llm-test-emacs-executable (expand-file-name invocation-name invocation-directory)
  "The Emacs that tests run in."
  :type 'string
  :risky t)

(defcustom llm-test-other-emacsen nil
  "Other Emacs programs, on each of which a new script must replay to be saved.
Also LLM_TEST_OTHER_EMACSEN, with commas between them."
  :type '(repeat file)
  :risky t
  :initialize #'llm-test--initialize-option)

(defcustom llm-test-frame-width 80
  "The columns of the child's terminal."
  :type 'integer)

(defcustom llm-test-frame-height 40
  "The rows of the child's terminal."
  :type 'integer)

(defcustom llm-test-timeout 30
  "Seconds for the child's start, and for one action."
  :type 'number)

(defcustom llm-test-check-timeout 2
  "Seconds that a check waits when it gives none.  Also LLM_TEST_CHECK_TIMEOUT.
Above 2, for a slow machine, it stretches the timeouts that checks give and
the waits of a replay by the same factor."
  :type 'number
  :initialize #'llm-test--initialize-option)

(defcustom llm-test-max-iterations 80
  "The most turns that a model gets in one test."
  :type 'integer)

(defcustom llm-test-max-tokens nil
  "The most input plus output tokens of one test, or nil for no limit."
  :type '(choice (const nil) integer))

(defcustom llm-test-max-tool-result-length 2000
  "The most characters of a tool's own result.  A snapshot is never cut."
  :type 'integer)

(defcustom llm-test-warnings-as-errors nil
  "Whether a model's suggestion fails the test."
  :type 'boolean)

(defcustom llm-test-instructions nil
  "Text to add to the model's instructions."
  :type '(choice (const nil) string))

;;;; Reading

(defun llm-test--getenv (name)
  "Return the environment variable NAME, unless it is blank."
  (let ((value (string-trim (or (getenv name) ""))))
    (and (not (string-empty-p value)) value)))

(defun llm-test--given-p (option variable)
  "Return non-nil if the user has set OPTION, or the environment VARIABLE."
  (or (car (get option 'llm-test--set)) (llm-test--getenv variable)))

(defun llm-test--source (option variable)
  "Return the name and the value of OPTION or of the environment VARIABLE.
The value is the text of VARIABLE if that is set and the user left OPTION alone."
  (let ((text (and variable (not (car (get option 'llm-test--set)))
                   (llm-test--getenv variable))))
    (if text (cons variable text) (cons option (symbol-value option)))))

(defun llm-test--choice (option variable choices)
  "Return the value that OPTION or VARIABLE picks from CHOICES.
Each choice is a value and then the words for it."
  (pcase-let ((`(,name . ,value) (llm-test--source option variable)))
    (car (or (seq-find (lambda (choice) (member (downcase (format "%s" value)) (cdr choice)))
                       choices)
             (user-error "%s is %S, but must be one of %s" name value
                         (mapconcat #'cadr choices ", "))))))

(defun llm-test--number (option low high &optional variable)
  "Return OPTION, or the environment VARIABLE, as a number from LOW to HIGH.
It must be whole if LOW is."
  (pcase-let* ((`(,name . ,value) (llm-test--source option variable))
               (number (if (and (stringp name) (string-match-p "\\`[0-9]*\\.?[0-9]+\\'" value))
                           (string-to-number value)
                         value)))
    (unless (and (if (integerp low) (integerp number) (numberp number)) (<= low number high))
      (user-error "%s is %S, but must be a %snumber from %s to %s"
                  name value (if (integerp low) "whole " "") low high))
    number))

(defun llm-test--text (option &optional variable)
  "Return OPTION, or the environment VARIABLE, which must be a string or nil."
  (pcase-let ((`(,name . ,value) (llm-test--source option variable)))
    (unless (or (null value) (stringp value))
      (user-error "%s is %S, but must be a string" name value))
    value))

(defun llm-test--frame-size ()
  "Return the list of the child's width and height."
  (list (llm-test--number 'llm-test-frame-width 20 500)
        (llm-test--number 'llm-test-frame-height 8 200)))

(defun llm-test--jobs ()
  "Return how many tests may be in flight, or nil if the module may choose."
  (and (llm-test--given-p 'llm-test-jobs "LLM_TEST_JOBS")
       (llm-test--number 'llm-test-jobs 1 256 "LLM_TEST_JOBS")))

(defun llm-test--file-names (option variable)
  "Return the name that is in force of OPTION or VARIABLE, and its file names.
The environment VARIABLE has commas between them."
  (pcase-let* ((`(,name . ,value) (llm-test--source option variable))
               (files (if (stringp value) (split-string value "," t "[ \t]+") value)))
    (unless (and (proper-list-p files) (seq-every-p #'stringp files))
      (user-error "%s is %S, but must be a list of file names" name value))
    (cons name files)))

(defun llm-test--shard ()
  "Return a list of the part and the number of parts in LLM_TEST_SHARD, or nil."
  (when-let* ((text (llm-test--getenv "LLM_TEST_SHARD")))
    (let ((numbers (and (string-match-p "\\`[0-9]+ */ *[0-9]+\\'" text)
                        (mapcar #'string-to-number (split-string text "/" t " +")))))
      (unless (and numbers (apply #'<= 1 numbers))
        (user-error "LLM_TEST_SHARD is %S, but must be like 2/3, the second of three parts" text))
      numbers)))

(defun llm-test--report-folder ()
  "Return the absolute name of the folder for reports, or nil."
  (when-let* ((folder (llm-test--text 'llm-test-report-directory "LLM_TEST_REPORT_DIR")))
    (expand-file-name folder)))

(defconst llm-test--on '("1" "t" "true" "yes" "on")
  "The words that turn a setting on.")

(defconst llm-test--off '("0" "nil" "false" "no" "off")
  "The words that turn a setting off.")

(defun llm-test--settings ()
  "Return the options as the plist that the module takes."
  (let ((on llm-test--on)
        (off llm-test--off)
        (size (llm-test--frame-size)))
    (list
     :mode (llm-test--choice 'llm-test-mode "LLM_TEST_MODE"
                             '((auto "auto" "nil") (replay "replay")
                               (record "record") (live "live") (update "update")))
     :jobs (llm-test--jobs)
     :width (car size)
     :height (cadr size)
     :timeout (llm-test--number 'llm-test-timeout 0.1 86400)
     :check-timeout (llm-test--number 'llm-test-check-timeout 0.0 3600 "LLM_TEST_CHECK_TIMEOUT")
     :max-tool-result-length (llm-test--number 'llm-test-max-tool-result-length 1 10000000)
     :debug (llm-test--choice 'llm-test-debug "LLM_TEST_DEBUG"
                              `((nil ,@off) (messages ,@on) (file "file")))
     :agent
     (list :review (llm-test--choice 'llm-test-review "LLM_TEST_REVIEW" `((t ,@on) (nil ,@off)))
           :full-snapshots (llm-test--choice 'llm-test-snapshots "LLM_TEST_SNAPSHOTS"
                                             '((nil "diff" "nil") (t "full")))
           :max-iterations (llm-test--number 'llm-test-max-iterations 1 100000)
           :max-tokens (and llm-test-max-tokens
                            (llm-test--number 'llm-test-max-tokens 1 most-positive-fixnum))
           :warnings-as-errors (and llm-test-warnings-as-errors t)
           :instructions (llm-test--text 'llm-test-instructions)))))

(provide 'llm-test-settings)
;;; llm-test-settings.el ends here
