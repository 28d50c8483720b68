;;; demo.el --- Replay the examples, and then catch two planted bugs  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; What `make demo' runs.  Each bug goes into a temporary copy of the package.
;; With LLM_TEST_MODEL set, that model runs the specs live and nothing is written.

;;; Code:

(require 'examples)

(defun demo-failed-p (test)
  "Return non-nil if TEST last ended in a failure, which an error is not."
  (let ((result (ert-test-most-recent-result test)))
    (and (ert-test-failed-p result)
         (eq (car (ert-test-failed-condition result)) 'ert-test-failed))))

(defun demo-run (selector)
  "Run SELECTOR, and return the counts of failed and of unexpected tests."
  (let ((stats (ert-run-tests-batch selector)))
    (list (cl-count-if #'demo-failed-p (ert-select-tests selector t))
          (ert-stats-completed-unexpected stats))))

(defun demo-plant (folder old new)
  "Copy steep and its specs to FOLDER, with the text NEW in place of OLD."
  (copy-directory (expand-file-name "steep" examples-directory) folder nil t t)
  (with-temp-file (expand-file-name "steep.el" folder)
    (insert-file-contents (expand-file-name "steep.el" folder))
    (search-forward old)
    (replace-match new t t)))

(defun demo-with-bug (folder)
  "Copy steep to FOLDER, reverse its sort order, and test that copy."
  (demo-plant folder "(< (steep--seconds one)" "(> (steep--seconds one)")
  (llm-test--forget (expand-file-name "steep/llm-tests/" examples-directory))
  (llm-test-register-tests (expand-file-name "llm-tests" folder) :extra-load-path (list folder))
  (demo-run 'llm-test/steep/add))

(defun demo-explore (folder)
  "Copy steep to FOLDER with a crash in it, and return non-nil if that is found."
  (demo-plant folder "(user-error \"No tea on this line\")" "nil")
  (let ((default-directory (file-name-as-directory folder))
        (process-environment
         `("LLM_TEST_SEED=1" "LLM_TEST_ACTIONS=300"
           ;; steep touches no file, and the demo must run where the kernel cannot confine.
           "LLM_TEST_CONFINE=0" ,@process-environment)))
    (with-temp-buffer
      (prog1 (eq 1 (call-process (expand-file-name invocation-name invocation-directory) nil t nil
                                 "-Q" "--batch" "-L" llm-test--directory "-l" "llm-test"
                                 "-f" "llm-test-explore"))
        (message "%s" (buffer-string))))))

(let ((llm-test-mode (if (member (getenv "LLM_TEST_MODEL") '(nil "")) 'replay 'live))
      (folder (make-temp-file "steep" t))
      sound broken found)
  (unwind-protect
      (progn
        (message "== 1. The examples, %s\n"
                 (if (eq llm-test-mode 'live) "live" "replayed with no model"))
        (setq sound (demo-run "\\`llm-test/\\(steep\\|auto-fill\\|completion\\|dired-refresh\\)/"))
        (message "== 2. The same package, with a planted bug: the list is sorted backwards\n")
        (setq broken (demo-with-bug folder))
        (message "== 3. A planted crash that no test names, found by exploring\n")
        (setq found (demo-explore folder)))
    (delete-directory folder t))
  (let ((good (and (equal sound '(0 0)) (equal broken '(1 1)) found)))
    (message (if good
                 "== The examples passed, and both planted bugs were caught."
               (concat "== The demo went wrong: "
                       "the examples should pass, and both planted bugs should show.")))
    (kill-emacs (if good 0 1))))

(provide 'demo)
;;; demo.el ends here
