;;; llm-test-run.el --- Start the module's tasks, and answer them  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; Whatever takes time is a task in the module: a run of tests, mutation, the
;; MCP server or the inspector.  A task asks for its tests' settings, and for a
;; model if it needs one.  Nothing here knows of ERT.

;;; Code:

(require 'cl-lib)
(require 'llm-test-confine)
(require 'llm-test-hints)
(require 'llm-test-launch)
(require 'llm-test-provider)
(require 'llm-test-settings)
(require 'llm-test-specs)
(require 'llm-test-watch)

(llm-test--declare-module llm-test--module-start llm-test--module-answer llm-test--module-finish)

(cl-defstruct (llm-test--task (:copier nil))
  "Work in the module, whose HANDLE this holds.
ON-NOTICE is called with the kind and the value of what the task has to show,
and returns the answer to a prompt.
READ-SPECS gives the answer to a question for specs.  DIRECTORY was current at
the start.  PROVIDERS is an alist of the models that have been looked up.
ENDED is non-nil once the work has ended."
  handle on-notice read-specs directory providers ended)

;;;; Starting and finishing

(defun llm-test--start-task (options names on-notice &optional read-specs)
  "Start the task that the plist OPTIONS describes, on the tests NAMES.
ON-NOTICE and READ-SPECS are as in the struct that is returned."
  (make-llm-test--task :handle (llm-test--module-start options (llm-test--handles names))
                       :on-notice on-notice :read-specs read-specs
                       :directory (expand-file-name default-directory)))

(defun llm-test--finish-task (task)
  "Stop the children of TASK, and return a plist of its :text and its :status."
  (let ((inhibit-quit t))
    (llm-test--module-finish (llm-test--task-handle task))))

(defun llm-test--exit-with (ending)
  "Print the text of a task's ENDING, and exit with its status."
  (unless (string-empty-p (plist-get ending :text))
    (llm-test--say (plist-get ending :text)))
  (kill-emacs (plist-get ending :status)))

(defun llm-test--run-options ()
  "Return the module's plist of the options that every run has."
  (let ((is-on-github (equal (getenv "GITHUB_ACTIONS") "true")))
    (list :directory (expand-file-name default-directory)
          ;; A bad value is refused with the settings of each test.
          :report-folder (ignore-error user-error (llm-test--report-folder))
          :label (llm-test--setting "LLM_TEST_LABEL")
          :is-verbose (ignore-error user-error (llm-test--setting 'llm-test-verbose))
          :tells-each-test-apart (not noninteractive)
          :github-workspace (and is-on-github
                                 (expand-file-name (or (getenv "GITHUB_WORKSPACE") ".")))
          :job-summary (and is-on-github (llm-test--getenv "GITHUB_STEP_SUMMARY"))
          :proxies (llm-test--proxies))))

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

(defun llm-test--of-this-run (names)
  "Return those of the tests NAMES that LLM_TEST_ONLY and LLM_TEST_SHARD leave."
  (pcase-let ((only (llm-test--only names))
              (`(,part ,parts) (or (ignore-error user-error (llm-test--shard)) '(1 1))))
    (if only
        (list (intern only))
      (cl-loop for name in names for index from 0
               when (= (1+ (% index parts)) part) collect name))))

;;;; Questions

(defun llm-test--test-settings (entry)
  "Return the module's settings for the test with ENTRY."
  (let* ((keywords (llm-test--entry-keywords entry))
         (has-model (and (llm-test--named-provider (plist-get keywords :provider)) t)))
    ;; These are for the whole run, but a bad value is each test's error.
    (llm-test--setting 'llm-test-verbose)
    (llm-test--shard)
    (llm-test--report-folder)
    (append (list :directory (expand-file-name default-directory)
                  :start-folder (llm-test--start-folder)
                  :hints (llm-test--hints has-model)
                  :confine (llm-test--confine-p)
                  :readable-paths (llm-test--readable-paths)
                  :names-provider has-model
                  :secrets (llm-test--keys-in-environment))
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
                             (file-in-directory-p (car registered) (llm-test--start-folder)))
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
