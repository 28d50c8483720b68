;;; llm-test-run.el --- Open runs, and answer their questions  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; The module queues a run's tests and decides when each starts.  It then asks
;; for that test's settings, and for its model if it needs one.  Nothing here
;; knows of ERT.

;;; Code:

(require 'cl-lib)
(require 'llm-test-confine)
(require 'llm-test-launch)
(require 'llm-test-provider)
(require 'llm-test-settings)
(require 'llm-test-specs)

(llm-test--declare-module
 llm-test--module-make-inbox llm-test--module-open-run llm-test--module-submit
 llm-test--module-answer llm-test--module-close-run)

(cl-defstruct (llm-test--run (:copier nil))
  "Tests that run side by side.
HANDLE is the module's run, and its events come to INBOX.  DIRECTORY was
current when it opened.  PROVIDERS is an alist of those that have been looked
up.  PROBLEM is the message of a bad setting, which is every test's error."
  handle inbox directory providers problem)

;;;; Opening and closing

(defun llm-test--only (names)
  "Return the one of the tests NAMES that LLM_TEST_ONLY means, as a string.
The last parts of a name will do, if they fit one test alone."
  (when-let* ((given (llm-test--getenv "LLM_TEST_ONLY")))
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

(defun llm-test--open-run (names)
  "Return a new run, to which the tests NAMES are going to be submitted."
  (let ((run (make-llm-test--run :inbox (llm-test--module-make-inbox)
                                 :directory (expand-file-name default-directory)))
        (only (llm-test--only names))
        (options '(:jobs 1))
        report-folder)
    (llm-test--remove-report)
    (llm-test--warn-of-nested-specs)
    (condition-case problem
        (setq report-folder (llm-test--report-folder)
              options (list :jobs (llm-test--jobs) :shard (llm-test--shard) :only only
                            :proxies (llm-test--proxies)))
      (user-error (setf (llm-test--run-problem run) (error-message-string problem))))
    (setf (llm-test--run-handle run)
          (llm-test--module-open-run (llm-test--run-inbox run) options
                                     (llm-test--run-directory run) report-folder))
    run))

(defun llm-test--submit (run name)
  "Queue the test NAME in RUN, and return its ticket, or nil if it is left out."
  (llm-test--module-submit (llm-test--run-handle run)
                           (llm-test--entry-handle (get name 'llm-test--entry))))

(defun llm-test--close-run (run)
  "Stop the children of RUN, write its reports, and return its summary."
  (let ((inhibit-quit t))
    (llm-test--module-close-run (llm-test--run-handle run))))

;;;; Questions

(defun llm-test--shell-word (word)
  "Return WORD, in quotes if a shell needs them."
  (if (string-match-p "\\`[[:alnum:]_./=-]+\\'" word)
      word
    (concat "'" (string-replace "'" "'\\''" word) "'")))

(defun llm-test--plain-command ()
  "Return the command that started this Emacs, if it is plain and short.
Lisp on a command line may hold a key, and a build tool's is very long.
That of mutation is changed to run the tests."
  (let* ((words (cl-substitute "ert-run-tests-batch-and-exit" "llm-test-mutate"
                               (cdr command-line-args) :test #'equal))
         (command (mapconcat #'llm-test--shell-word
                             `(,(car command-line-args) ,@(unless site-run-file '("-Q"))
                               "--batch" ,@words)
                             " ")))
    (while (cond ((member (car words) '("-Q" "-q")) (pop words))
                 ((member (car words) '("-L" "-l" "-f" "--directory" "--load" "--funcall"))
                  (setq words (cddr words))
                  t)))
    (and (not words) (<= (length command) 300) command)))

(defun llm-test--variables-for (name)
  "Return the shell's assignments that have the test NAME run alone."
  (let ((specs (llm-test--getenv "LLM_TEST_SPECS")))
    (concat "LLM_TEST_ONLY=" name
            (and specs (concat " LLM_TEST_SPECS=" (llm-test--shell-word specs))))))

(defun llm-test--how-to-run (name mode)
  "Return the words on how to run the test NAME in MODE, in batch."
  (let ((command (llm-test--plain-command)))
    (concat (if command "run:" "run your test command with:")
            "\n  LLM_TEST_MODE=" mode " " (llm-test--variables-for name)
            (and command (concat " " command)))))

(defun llm-test--command (name)
  "Return a shell command that runs the test NAME alone.
It is the usual one, unless this Emacs was started by a plain one for ERT."
  (let ((own (and noninteractive (llm-test--plain-command))))
    (concat (llm-test--variables-for name) " "
            (if (and own (string-search "ert-run-tests" own))
                own
              (concat "emacs --batch -L " (llm-test--shell-word llm-test--directory)
                      " -l llm-test -f ert-run-tests-batch-and-exit")))))

(defun llm-test--hints (name)
  "Return the module's plist of how to record the test NAME, and to update it."
  (if noninteractive
      (list :record-hint (concat "To record it, set LLM_TEST_MODEL and "
                                 (llm-test--how-to-run name "record"))
            :update-hint (concat "To keep that, " (llm-test--how-to-run name "update")))
    (list :record-hint "To record it, put point on the test in its spec and type \
C-u M-x llm-test-run-at-point."
          :update-hint "To keep that, put point on the test and type M-x llm-test-update.")))

(defvar llm-test--hints-function #'llm-test--hints
  "The function that gives a test's hints, as `llm-test--hints' does.")

(defun llm-test--test-settings (name keywords &optional facts)
  "Return the module's settings for the test NAME, registered with KEYWORDS.
FACTS is the module's plist for the test."
  (append (list :directory (expand-file-name default-directory)
                :command (llm-test--command name)
                :confine (llm-test--confine-p)
                :readable-paths (llm-test--readable-paths)
                :names-provider (and (llm-test--named-provider (plist-get keywords :provider)) t)
                :secrets (llm-test--keys-in-environment))
          (funcall llm-test--hints-function name)
          (llm-test--settings)
          (llm-test--launch-settings keywords facts)))

(defun llm-test--run-provider (run keyword)
  "Return the provider for KEYWORD, whose key is looked up once in RUN."
  (or (alist-get keyword (llm-test--run-providers run))
      (setf (alist-get keyword (llm-test--run-providers run)) (llm-test--provider keyword))))

(defun llm-test--answer (run kind name question)
  "Answer QUESTION of RUN, which asks for the KIND of the test NAME.
KIND is `settings' or `provider'.  An error becomes that test's error."
  (let ((default-directory (llm-test--run-directory run)))
    (condition-case problem
        (let* ((entry (get (intern name) 'llm-test--entry))
               (keywords (llm-test--entry-keywords entry)))
          (llm-test--module-answer question
                                   (if (eq kind 'settings)
                                       (llm-test--test-settings name keywords
                                                                (llm-test--entry-facts entry))
                                     (llm-test--run-provider run (plist-get keywords :provider)))
                                   (llm-test--run-problem run)))
      (error (llm-test--module-answer question nil (error-message-string problem))))))

(provide 'llm-test-run)
;;; llm-test-run.el ends here
