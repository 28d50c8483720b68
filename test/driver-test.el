;;; driver-test.el --- Drivers and runs with no ERT test around them  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; Lisp can hold children, and run specs, without ERT's help.

;;; Code:

(require 'llm-test)
(require 'support)

(llm-test--declare-module
 llm-test--module-make-inbox llm-test--module-open-driver llm-test--module-perform
 llm-test--module-take-step llm-test--module-close-driver)

(defun driver-test-perform (inbox driver tool &rest arguments)
  "Have DRIVER, served through INBOX, call TOOL with ARGUMENTS.  Return the step."
  (llm-test--module-perform driver tool arguments)
  (support-wait (lambda ()
                  (llm-test--serve inbox 0.05 #'ignore)
                  (llm-test--module-take-step driver))))

(ert-deftest driver-two-act-by-turns-with-no-spec ()
  (llm-test--load-module)
  (let* ((inbox (llm-test--module-make-inbox))
         (settings (llm-test--test-settings "none" '(:init-forms ((erase-buffer)))))
         (drivers (cl-loop repeat 2 collect (llm-test--module-open-driver inbox settings)))
         (type (lambda (driver text)
                 (let ((step (driver-test-perform inbox driver "type-text" :text text)))
                   (plist-get (aref (plist-get (plist-get step :snapshot) :windows) 0) :lines))))
         (pid (lambda (driver)
                (read (plist-get (driver-test-perform inbox driver "eval-elisp" :code "(emacs-pid)")
                                 :result))))
         (pids (mapcar pid drivers)))
    (should (equal (cl-mapcar type (append drivers drivers) '("a" "x" "b" "y"))
                   '(["a"] ["x"] ["ab"] ["xy"])))
    (llm-test--module-close-driver (car drivers))
    (should (equal (mapcar #'support-alive-p pids) '(nil t)))
    (llm-test--module-close-driver (cadr drivers))
    (should-not (support-alive-p (cadr pids)))))

(support-deftest driver-queue-runs-specs-with-no-ert-run
  (support-expect
   (support-run
    :scripts (cl-mapcar #'list (support-numbered 2) `(,support-proven (fail-test :reason "No")))
    :arguments
    (list "--eval"
          (prin1-to-string
           '(let* ((names (llm-test-register-tests "llm-tests"))
                   (run (llm-test--open-run names))
                   (tickets (mapcar (lambda (name) (llm-test--submit run name)) names)))
              (message "%s" (mapcar (lambda (ticket)
                                      (plist-get (llm-test--await run ticket) :outcome))
                                    (reverse tickets)))
              (message "%s" (llm-test--close-run run))))))
   0 "(failed passed)" "2 live"))

(provide 'driver-test)
;;; driver-test.el ends here
