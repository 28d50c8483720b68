;;; faults-test.el --- Broken packages and dead processes  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; A run ends, says why, spares the other tests and leaves nothing behind.

;;; Code:

(require 'support)

(support-deftest faults-endless-command-is-interrupted-and-allows-no-pass
  (support-expect
   (support-run :script `((eval-elisp :code "(setq debugger #'ignore)")
                          (run-command :command "spin") (type-text :text "alive") ,support-proven)
                :init '((defun spin () (interactive) (let ((inhibit-quit t)) (while t))))
                :lisp '((setq llm-test-timeout 3)))
   1)
  (let ((results (cdr (support-results))))
    (should (equal (support-statuses results) '("ERROR" "Done" "HOLDS" "ERROR")))
    (should (string-search "\n  spin()" (car results)))
    (should (string-search "refused: Emacs hung at run-command" (car (last results))))))

(support-deftest faults-models-own-endless-loop-is-interrupted-and-the-test-goes-on
  (should (equal (support-statuses
                  (support-play
                   '((eval-elisp :code "(while t (condition-case nil (while t) (quit nil)))")
                     (type-text :text "alive"))
                   :lisp '((setq llm-test-timeout 3))))
                 '("ERROR" "Done"))))

(support-deftest faults-loop-that-collects-garbage-is-interrupted-with-its-backtrace
  ;; A signal that comes during a collection lands between Emacs's two tests for it.
  (support-run :script (make-list 2 '(run-command :command "spin"))
               :init '((defun spin () (interactive) (while t (identity (make-list 100 1))))
                       (byte-compile 'spin)
                       (setq gc-cons-threshold 80000 gc-cons-percentage 0.0))
               :lisp '((setq llm-test-timeout 2)))
  (should (length= (support-results) 2))
  (dolist (result (support-results))
    (should (string-search "\n  spin()" result))))

(support-deftest faults-dead-child-is-an-error-of-its-test-alone
  (support-expect
   (support-run :scripts (cl-mapcar (lambda (word code)
                                      `(,word (eval-elisp :code ,code) ,support-proven))
                                    (support-numbered 5)
                                    '("(kill-emacs 3)"
                                      "(signal-process (emacs-pid) 9)"
                                      "(delete-frame nil t)"
                                      "(signal-process (emacs-pid) 'STOP)"
                                      "1"))
                :lisp '((setq llm-test-timeout 3)))
   1 "exited with status 3" "killed by signal 9" "frame was deleted" "could not be interrupted"
   "1 results as expected, 4 unexpected"))

(support-deftest faults-bad-set-up-asks-no-model
  (dolist (case '(((require (intern "absent")) . ":init-forms, in the form (require")
                  ((progn (message "Old news") (yes-or-no-p "Go on? "))
                   . "Set-up waits for input: Go on? (yes or no)")
                  ((y-or-n-p "Really? ") . "Set-up waits for input: Really?")))
    (support-expect (support-run :script (list support-proven) :init (list (car case)))
                    1 (cdr case))
    (should-not support-requests))
  (support-expect (support-run :script (list support-proven)
                               :lisp '((setq llm-test-emacs-executable "false")))
                  1 "exited with status 1"))

(support-deftest faults-timeout-ends-a-test-that-waits-for-its-model
  (support-spec "timeout: 1")
  (let ((support-wait-seconds 30))
    (support-expect (support-run :script `((:after 600 ,@support-proven))) 1 "ran out of time")))

(support-deftest faults-package-may-reset-what-the-probe-uses
  (let* ((reset "(server-start) (server-mode -1) (mapc #'delete-process (process-list))
                 (mapc #'cancel-timer timer-list)
                 (setq pre-command-hook nil emulation-mode-map-alists nil print-level 0)
                 (use-global-map (make-sparse-keymap))")
         (results (support-play `((eval-elisp :code ,reset)
                                  (run-command :command "newline")
                                  (eval-elisp :code "(list (list (point)))")))))
    (should (equal (support-statuses (cdr results)) '("Done" "((2))")))))

(support-deftest faults-odd-values-and-floods-are-survived
  (let ((results (support-play
                  '((eval-elisp :code "(let ((l (list 1))) (setcdr l l) l)")
                    (eval-elisp :code "(let (l) (dotimes (_ 60 l) (setq l (list l l))))")
                    (eval-elisp :code "(rename-buffer (unibyte-string 200 1))
                                       (insert (unibyte-string 0 27 255))
                                       (string #x3fff80 #x200000)")
                    (eval-elisp :code "(start-process \"flood\" (current-buffer) \"yes\")")
                    (send-keys :keys "C-x 2")))))
    (should-not (member "ERROR" (support-statuses results)))))

(support-deftest faults-odd-paths-and-locale-make-no-difference
  (let ((default-directory (expand-file-name "my spécs/"))
        (temporary (expand-file-name (make-string 200 ?t))))
    (make-directory temporary)
    (support-write "greet.el" "(provide 'greet)")
    (support-spec "requires: greet")
    (let ((results (support-play '((type-text :text "日本"))
                                 :keywords '(:load-path ".")
                                 :env (list "LANG=C" (concat "TMPDIR=" temporary)))))
      (should (equal (support-field (car results) 'windows 0 'lines) '("日本"))))))

(defconst faults-test-traces
  '(eval-elisp :code "(list (getenv \"HOME\") (emacs-pid)
                            (string-to-number
                             (shell-command-to-string
                              \"nohup sleep 600 >/dev/null 2>&1 </dev/null & echo $!\")))")
  "A call whose value is the child's home, its process and an orphan of it.")

(defun faults-test-gone-p ()
  "Return non-nil if the traces from the latest run's first call are gone."
  (let ((traces (read (car (support-results)))))
    ;; If the orphan never started, its number is 0, and that is always gone.
    (should (cl-every #'cl-plusp (cdr traces)))
    (not (or (file-exists-p (car traces)) (cl-some #'support-alive-p (cdr traces))))))

(support-deftest faults-nothing-outlives-a-test
  (support-play (list faults-test-traces))
  (should (faults-test-gone-p)))

(support-deftest faults-nothing-outlives-a-killed-controller
  (let ((support-wait-seconds 30))
    (support-run :script `(,faults-test-traces (eval-elisp :code "(while t)"))
                 :during (lambda (process)
                           (support-wait (lambda () (cdr support-requests)))
                           (signal-process process 'KILL)))
    (should (support-wait #'faults-test-gone-p))))

(support-deftest faults-controller-keeps-no-thread-or-descriptor
  (skip-unless (file-directory-p "/proc/self/fd"))
  (let ((scripts (mapcar (lambda (word) (list word support-proven)) (support-numbered 8)))
        (form '(let* ((count (lambda ()
                               (mapcar (lambda (folder) (length (directory-files folder)))
                                       '("/proc/self/fd" "/proc/self/task"))))
                      (before (funcall count)))
                 (ert-run-tests-batch)
                 (with-timeout (20 (error "From %s to %s" before (funcall count)))
                   (while (not (equal (funcall count) before)) (sleep-for 0.01))))))
    (support-expect (support-run :scripts scripts :arguments (list "--eval" (prin1-to-string form)))
                    0 "8 results as expected")))

(provide 'faults-test)
;;; faults-test.el ends here
