;;; llm-test-run.el --- Start the module's tasks, and answer them  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; Whatever takes time is a task in the module: a run of tests, mutation, the
;; MCP server or the inspector.  A task asks for its tests' settings, and for a
;; model if it needs one.  Nothing here knows of ERT.

;;; Code:

(require 'cl-lib)
(require 'llm-test-confine)
(require 'llm-test-launch)
(require 'llm-test-provider)
(require 'llm-test-settings)
(require 'llm-test-specs)

(llm-test--declare-module llm-test--module-start llm-test--module-answer llm-test--module-finish)

(cl-defstruct (llm-test--task (:copier nil))
  "Work in the module, whose HANDLE this holds.
ON-NOTICE is called with the kind and the value of what the task has to show.
READ-SPECS gives the answer to a question for specs.  DIRECTORY was current at
the start.  PROVIDERS is an alist of the models that have been looked up.
ENDED is non-nil once the work has ended."
  handle on-notice read-specs directory providers ended)

;;;; Starting and finishing

(defun llm-test--start-task (options names on-notice &optional read-specs)
  "Start the task that the plist OPTIONS describes, on the tests NAMES.
ON-NOTICE and READ-SPECS are as in the struct that is returned."
  (let ((handle-of (lambda (name) (llm-test--entry-handle (get name 'llm-test--entry)))))
    (make-llm-test--task :handle (llm-test--module-start options (vconcat (mapcar handle-of names)))
                         :on-notice on-notice :read-specs read-specs
                         :directory (expand-file-name default-directory))))

(defun llm-test--finish-task (task)
  "Stop the children of TASK, and return a plist of its :text and its :status."
  (let ((inhibit-quit t))
    (llm-test--module-finish (llm-test--task-handle task))))

(defun llm-test--exit-with (ending)
  "Print the text of a task's ENDING, and exit with its status."
  (unless (string-empty-p (plist-get ending :text))
    (message "%s" (plist-get ending :text)))
  (kill-emacs (plist-get ending :status)))

(defun llm-test--run-options ()
  "Return the module's plist of the options that every run has."
  (list :directory (expand-file-name default-directory)
        ;; A bad value is refused with the settings of each test.
        :report-folder (ignore-error user-error (llm-test--report-folder))
        :label (llm-test--setting "LLM_TEST_LABEL")
        :github-workspace (and (equal (getenv "GITHUB_ACTIONS") "true")
                               (expand-file-name (or (getenv "GITHUB_WORKSPACE") ".")))
        :proxies (llm-test--proxies)))

(defun llm-test--only (names)
  "Return the one of the tests NAMES that LLM_TEST_ONLY means, as a string.
The last parts of a name will do, if they fit one test alone."
  (when-let* ((given (llm-test--setting "LLM_TEST_ONLY")))
    (let* ((all (mapcar #'symbol-name names))
           (fitting (if (member given all)
                        (list given)
                      (seq-filter (lambda (name) (string-suffix-p (concat "/" given) name t)) all)))
           (nearer-p (lambda (one other)
                       (< (string-distance one given) (string-distance other given)))))
      (cond ((cdr fitting)
             (llm-test--usage-error "LLM_TEST_ONLY is %S, which fits several tests: %s"
                                    given (string-join fitting ", ")))
            ((car fitting))
            (t (llm-test--usage-error
                "LLM_TEST_ONLY is %S, but no selected test has that name; the nearest is %s"
                given (car (sort all nearer-p))))))))

;;;; Questions

(defun llm-test--shell-word (word)
  "Return WORD, in quotes if a shell needs them."
  (if (string-match-p "\\`[[:alnum:]_./=-]+\\'" word)
      word
    (concat "'" (string-replace "'" "'\\''" word) "'")))

(defun llm-test--plain-command ()
  "Return the command that started this Emacs, if it is plain and short.
Lisp on a command line may hold a key, and a build tool's is very long.
That of mutation or coverage is changed to run the tests."
  (let* ((words (cl-substitute-if "ert-run-tests-batch-and-exit"
                                  (lambda (word)
                                    (member word '("llm-test-mutate" "llm-test-coverage")))
                                  (cdr command-line-args)))
         (command (mapconcat #'llm-test--shell-word
                             `(,(car command-line-args) ,@(unless site-run-file '("-Q"))
                               "--batch" ,@words)
                             " ")))
    (while (cond ((member (car words) '("-Q" "-q")) (pop words))
                 ((member (car words) '("-L" "-l" "-f" "--directory" "--load" "--funcall"))
                  (setq words (cddr words))
                  t)))
    (and (not words) (<= (length command) 300) command)))

(defun llm-test--variables-for-one-test ()
  "Return the shell's assignments that have one test run alone.
Here and in the other hints, the module puts the test's name for ⟨test⟩."
  (let ((specs (and (llm-test--setting-origin "LLM_TEST_SPECS")
                    (llm-test--setting "LLM_TEST_SPECS"))))
    (concat "LLM_TEST_ONLY=⟨test⟩"
            (and specs (concat " LLM_TEST_SPECS=" (llm-test--shell-word specs))))))

(defun llm-test--how-to-run (mode)
  "Return the words on how to run one test in MODE, in batch."
  (let ((command (llm-test--plain-command)))
    (concat (if command "run:" "run your test command with:")
            "\n  LLM_TEST_MODE=" mode " " (llm-test--variables-for-one-test)
            (and command (concat " " command)))))

(defun llm-test--command ()
  "Return a shell command that runs one test alone.
It is the usual one, unless this Emacs was started by a plain one for ERT."
  (let ((own (and noninteractive (llm-test--plain-command))))
    (concat (llm-test--variables-for-one-test) " "
            (if (and own (string-search "ert-run-tests" own))
                own
              (concat "emacs --batch -L " (llm-test--shell-word llm-test--directory)
                      " -l llm-test -f ert-run-tests-batch-and-exit")))))

(defvar llm-test--hints nil
  "A plist to take the place of what the function `llm-test--hints' works out.")

(defun llm-test--hints ()
  "Return the module's plist of how to record a test, and how to update it."
  (cond (llm-test--hints)
        (noninteractive
         (list :record-hint (concat "To record it, set LLM_TEST_MODEL and "
                                    (llm-test--how-to-run "record"))
               :update-hint (concat "To update it, " (llm-test--how-to-run "update"))))
        (t (list :record-hint "To record it, put point on the test in its spec and type \
C-u M-x llm-test-run-at-point."
                 :update-hint "To update it, put point on the test and type \
M-x llm-test-update."))))

(defun llm-test--test-settings (entry)
  "Return the module's settings for the test with ENTRY."
  (let ((keywords (llm-test--entry-keywords entry)))
    ;; These two are for the whole run, but a bad value is each test's error.
    (llm-test--shard)
    (llm-test--report-folder)
    (append (list :directory (expand-file-name default-directory)
                  :command (llm-test--command)
                  :confine (llm-test--confine-p)
                  :readable-paths (llm-test--readable-paths)
                  :names-provider (and (llm-test--named-provider (plist-get keywords :provider)) t)
                  :secrets (llm-test--keys-in-environment))
            (llm-test--hints)
            (llm-test--settings-for-module)
            (llm-test--launch-settings keywords (llm-test--entry-facts entry)))))

(defun llm-test--task-provider (task entry)
  "Return the provider for ENTRY, whose key is looked up once in TASK."
  (let ((keyword (plist-get (llm-test--entry-keywords entry) :provider)))
    (prog1 (or (alist-get keyword (llm-test--task-providers task))
               (setf (alist-get keyword (llm-test--task-providers task))
                     (llm-test--provider keyword)))
      ;; No model is handed out if its Lisp could not be confined.
      (let ((llm-test--chooser "A model"))
        (llm-test--confine-p)))))

(defun llm-test--stand-in-entry ()
  "Return an entry for a test that the explorer has made, and that is in no spec."
  (let ((sibling (seq-find (lambda (registered)
                             (file-in-directory-p (car registered) default-directory))
                           llm-test--registered)))
    (make-llm-test--entry
     :keywords (if sibling (cadr sibling) (llm-test--default-keywords)))))

(defun llm-test--answer (task kind name question)
  "Answer QUESTION of TASK, which asks for the KIND of the test NAME.
An error is sent in place of the answer."
  (let* ((default-directory (llm-test--task-directory task))
         (entry (or (get (intern name) 'llm-test--entry) (llm-test--stand-in-entry))))
    (condition-case problem
        (llm-test--module-answer question
                                 (pcase kind
                                   ("settings" (llm-test--test-settings entry))
                                   ("provider" (llm-test--task-provider task entry))
                                   ("specs" (funcall (llm-test--task-read-specs task))))
                                 nil)
      (error (llm-test--module-answer question nil (error-message-string problem))))))

(provide 'llm-test-run)
;;; llm-test-run.el ends here
