;;; errors-test.el --- Every way in which Emacs hides an error  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; A sound package is recorded, then broken quietly, and the replay must be red.

;;; Code:

(require 'bytecomp)
(require 'support)

(defun errors-test-package (body &optional file)
  "Write a package whose command shows \"ready\" and then evaluates BODY.
FILE is its name, by default pk.el."
  (support-write
   (or file "pk.el")
   (concat ";; -*- lexical-binding: t -*-\n"
           (mapconcat #'prin1-to-string
                      `((defun pk-boom (&rest _) (car (intern (upcase "boom"))))
                        (defun pk-go () (interactive) (insert "ready") ,@body)
                        (switch-to-buffer "work")
                        (provide 'pk))
                      "\n"))))

(defun errors-test-run (mode &rest options)
  "Run the project in MODE, with the OPTIONS of `support-run'."
  (apply #'support-run
         :env (append (plist-get options :env) (list (concat "LLM_TEST_MODE=" mode)))
         (append options '(:keywords (:extra-load-path ("." "lisp"))
                                     :lisp ((setq llm-test-timeout 5))))))

(defconst errors-test-script
  `((run-command :command "pk-go") ((check :expectation "ready" :shows "ready") ,@support-pass))
  "The turns that use the package and pass.")

(defun errors-test-record ()
  "Record the sound package."
  (support-spec "requires: pk")
  (errors-test-package nil)
  (support-expect (errors-test-run "record" :script errors-test-script) 0 "Recorded"))

(defun errors-test-replay (body &optional compile)
  "Record the package, add BODY to it, COMPILE it if asked, and return the replay."
  (errors-test-record)
  (errors-test-package body)
  (when compile
    (let ((byte-compile-warnings nil) (inhibit-message t))
      (byte-compile-file "pk.el")))
  (errors-test-run "replay"))

(defmacro errors-test-red (name &rest body)
  "Define a test for NAME: with BODY a replay is red, and traces the error."
  (declare (indent 1))
  `(support-deftest ,(intern (format "errors-%s" name))
     (support-expect (errors-test-replay ',body) 1 "BOOM" "\n    pk-boom(")))

;;;; Errors that Emacs shows or demotes

(errors-test-red in-a-command (pk-boom))
(errors-test-red under-debug-on-error (setq debug-on-error t) (pk-boom))
(errors-test-red demoted-under-debug-on-error
  (setq debug-on-error t)
  (with-demoted-errors "Oh: %S" (pk-boom)))
(errors-test-red demoted-under-the-packages-own-debugger
  (setq debug-on-error t debugger #'ignore)
  (condition-case-unless-debug nil (pk-boom) (error nil)))
(errors-test-red with-another-command-error-function
  (setq command-error-function #'ignore)
  (pk-boom))
(errors-test-red in-a-major-mode
  (push '("\\.pk\\'" . pk-boom) auto-mode-alist)
  (find-file-noselect "a.pk"))
(errors-test-red demoted-by-the-package (with-demoted-errors "Oh: %S" (pk-boom)))
(errors-test-red in-pre-redisplay-functions (add-hook 'pre-redisplay-functions #'pk-boom))
(errors-test-red in-a-timer (run-at-time 0 nil #'pk-boom))
(errors-test-red in-a-process-filter
  (make-process :name "p" :command '("echo" "x") :filter #'pk-boom))
(errors-test-red in-a-thread (make-thread #'pk-boom))
(errors-test-red signalled-again-by-a-handler
  (condition-case-unless-debug problem (pk-boom) (error (signal (car problem) (cdr problem)))))

(support-deftest errors-object-that-is-signalled-again-keeps-its-message-and-its-calls
  (skip-unless (>= emacs-major-version 30))
  (support-expect (errors-test-replay '((condition-case e (pk-boom) (error (signal e nil)))))
                  1 "listp, BOOM" "\n    pk-boom("))

(support-deftest errors-signal-without-a-symbol-counts
  (support-expect (errors-test-replay '((run-at-time 0 nil #'signal "BOOM" nil)))
                  1 "A Lisp error that the recording lacks"))

(support-deftest errors-debugger-counts-however-it-is-entered
  (errors-test-record)
  (pcase-dolist (`(,words . ,body)
                 '(("entered: Assertion failed"
                    (require 'cl-lib) (setq debug-on-error t) (cl-assert (= 1 2)))
                   ("entered: Quit" (setq debug-on-quit t) (signal 'quit nil))
                   ("The debugger was entered" (debug))
                   ("The debugger was entered" (defun pk-in ()) (debug-on-entry 'pk-in) (pk-in))))
    (errors-test-package body)
    (support-expect (errors-test-run "replay") 1 words "pk-go()  at pk.el")))

;;;; Errors that C code mutes

(errors-test-red in-post-command-hook (add-hook 'post-command-hook (lambda () (pk-boom))))
(errors-test-red in-a-window-hook
  (add-hook 'window-buffer-change-functions #'pk-boom)
  (split-window))
(errors-test-red in-the-mode-line (setq mode-line-format '(:eval (pk-boom))))
(errors-test-red in-font-lock
  (font-lock-mode)
  (jit-lock-register #'pk-boom))
(errors-test-red in-set-message-function
  (setq set-message-function #'pk-boom)
  (message "Hello"))
(errors-test-red with-the-log-turned-off
  (setq message-log-max nil)
  (add-hook 'post-command-hook #'pk-boom))
(errors-test-red with-the-log-erased-afterwards
  (add-hook 'post-command-hook #'pk-boom -50)
  (add-hook 'post-command-hook
            (lambda ()
              (with-current-buffer (messages-buffer)
                (let ((inhibit-read-only t)) (erase-buffer))))))
(errors-test-red with-the-log-flooded-afterwards
  (setq message-log-max 5)
  (add-hook 'post-command-hook #'pk-boom -50)
  (add-hook 'post-command-hook (lambda () (dotimes (n 20) (message "%d" n)))))

;;;; Errors that a framework reports

(errors-test-red in-a-flymake-backend
  (add-hook 'flymake-diagnostic-functions #'pk-boom nil t)
  (flymake-mode)
  (flymake-start))
(errors-test-red in-the-setter-of-an-option
  (defcustom pk-size 1 "A size." :type 'sexp :set #'pk-boom :initialize #'custom-initialize-default)
  (let ((message-log-max nil) (inhibit-message t))
    (ignore-errors (custom-set-variables '(pk-size 2)))))
(errors-test-red in-the-index-of-which-func
  (setq imenu-create-index-function #'pk-boom)
  (which-function-mode)
  (which-func-ff-hook))
(errors-test-red demoted-with-the-log-bound-off
  (let ((message-log-max nil) (inhibit-message t))
    (with-demoted-errors "Oh: %S" (pk-boom))))
(errors-test-red in-a-finalizer
  (make-finalizer #'pk-boom)
  (run-at-time 0 nil #'garbage-collect))

(support-deftest errors-warning-counts-only-at-the-level-of-an-error
  (support-expect (errors-test-replay '((delay-warning 'pk "Bad" :error))) 1 "Error (pk): Bad")
  (support-expect (errors-test-replay '((display-warning 'pk "Odd" :warning))) 0))

(errors-test-red in-the-default-of-an-option
  (add-hook 'post-command-hook (lambda () (defcustom pk-size (pk-boom) "A size." :type 'sexp))))

(support-deftest errors-void-option-counts-unless-defcustom-asks
  (support-expect (errors-test-replay '((defcustom pk-size 1 "A size." :type 'sexp))) 0)
  (support-expect (errors-test-replay '((run-at-time 0 nil #'default-toplevel-value 'pk-size)))
                  1 "(void-variable pk-size)"))

(support-deftest errors-endless-recursion-counts
  (support-expect (errors-test-replay '((run-at-time 0 nil #'pk-deep)
                                        (defun pk-deep () (1+ (pk-deep)))))
                  1 "pk-deep"))

(support-deftest errors-demoted-in-compiled-code-count
  (support-expect (errors-test-replay '((with-demoted-errors "Oh: %S" (pk-boom))) t) 1 "BOOM"))

(support-deftest errors-that-the-package-handles-are-none
  (dolist (compile '(nil t))
    (support-expect
     (errors-test-replay '((eval-when-compile (require 'cl-lib))
                           (ignore-errors (pk-boom))
                           (condition-case-unless-debug nil (pk-boom) (error nil))
                           (dolist (words '("%S" "Error reading cache (x): %S"
                                            "Error in pk-go (x): %S" "Error: x signaled %S"))
                             (condition-case problem (pk-boom) (error (message words problem)))
                             (condition-case problem (seq-map #'pk-boom '(1))
                               (error (warn words problem)
                                      (message words (error-message-string problem)))))
                           (let ((message-log-max nil))
                             (ignore-errors (pk-boom))
                             (cl-assert (not message-log-max)))
                           (add-hook 'post-command-hook (lambda () (ignore-errors (pk-boom))))
                           (setq mode-line-format '(:eval (ignore-errors (pk-boom))))
                           (make-thread (lambda () (ignore-errors (pk-boom))))
                           (signal 'quit nil))
                         compile)
     0)))

(support-deftest errors-handler-bind-runs-each-handler-once-with-the-usual-bindings
  (skip-unless (fboundp 'handler-bind-1))
  (let* ((bound '(handler-bind ((error (lambda (_) (push (list 'outer debug-on-error) runs))))
                   (handler-bind ((error (lambda (_) (push 'first runs)))
                                  (wrong-type-argument (lambda (_) (push 'second runs))))
                     (car 5))))
         (steps (mapcar (lambda (catcher)
                          `(eval-elisp :code ,(format "(let (runs) (%s %S) runs)" catcher bound)))
                        '("ignore-errors" "with-demoted-errors \"%S\""))))
    (support-run :script steps)
    (dolist (result (support-results))
      (should (string-prefix-p "((outer nil) second first)\n" result)))))

;;;; The last look

(errors-test-red in-a-later-timer (run-at-time 0.5 nil #'pk-boom))
(errors-test-red in-a-later-idle-timer (run-with-idle-timer 0.7 nil #'pk-boom))
(errors-test-red in-a-timer-that-a-timer-sets
  (run-at-time 0.2 nil (lambda () (run-with-idle-timer 0.4 nil #'pk-boom))))
(errors-test-red in-a-later-sentinel
  (make-process :name "p" :command '("sleep" "0.3") :sentinel #'pk-boom))
(errors-test-red after-a-commands-pause (sit-for 0.5) (pk-boom))

(support-deftest errors-later-exit-and-later-hang-are-red
  (support-expect (errors-test-replay '((run-at-time 0.3 nil #'kill-emacs 3))) 1 "status 3")
  (support-expect (errors-test-replay '((run-at-time 0.3 nil (lambda () (while t)))))
                  1 "was interrupted"))

(support-deftest errors-work-that-never-ends-is-normal
  (support-expect (errors-test-replay '((run-at-time 0 0.01 #'ignore)
                                        (run-with-idle-timer 0.1 t #'ignore)
                                        (start-process "server" nil "sleep" "600")
                                        (run-at-time 600 nil #'pk-boom)))
                  0))

(support-deftest errors-late-one-that-the-model-accepts-is-recorded-and-reviewed
  (support-spec "requires: pk")
  (errors-test-package '((run-at-time 0.5 nil #'pk-boom)))
  (support-expect (errors-test-run "record" :script (append errors-test-script (list support-pass)))
                  0 "Recorded")
  (should (string-match-p "refused.*\n.*BOOM" (car (last (support-results)))))
  (should (string-search "BOOM" (cdar support-requests)))
  (let ((recording (support-read (car (support-scripts)))))
    (should (string-search "lisp_errors: \"Error running timer `pk-boom'" recording))
    (should-not (string-search "pk-boom(" recording))))

;;;; What a failure shows

(support-deftest errors-failure-has-the-calls-their-lines-and-the-messages
  (errors-test-record)
  (errors-test-package '((message "A clue") (message nil) (pk-boom 7)))
  (let ((output (support-expect (errors-test-run "replay" :env '("LLM_TEST_REPORT_DIR=out"
                                                                 "LLM_TEST_VERBOSE=1"))
                                1 "    pk-boom(7)  at pk.el:2\n    pk-go()  at pk.el:3"
                                "| A clue")))
    (should-not (string-search "llm-test-probe" output)))
  (let-alist (aref (alist-get 'tests (json-read-file "out/results.json")) 0)
    (should (equal (aref (alist-get 'backtrace (aref .errors 0)) 1)
                   '((call . "pk-boom(7)") (file . "pk.el") (line . 2))))
    (should (seq-contains-p .messages "A clue"))))

(support-deftest errors-in-set-up-name-the-feature-or-the-form-and-the-file
  (support-spec "requires: pk" "init: (ignore) (pk-boom 1)")
  (errors-test-package nil)
  (support-expect (errors-test-run "live" :script errors-test-script)
                  1 "error in init, in the form (pk-boom 1): Wrong type" "at pk.el:2")
  (support-write "pk.el" "(require 'inner)")
  (support-write "inner.el" "(car 1)")
  (support-expect (errors-test-run "live" :script errors-test-script)
                  1 "for pk: Wrong type" "\n    at inner.el:1\n"))

(support-deftest errors-warning-from-loading-leaves-the-echo-area
  (should (equal (support-field (car (support-play '((sleep :seconds 0))
                                                   :init '((message "../pk.el: Warning: Old"))))
                                'message)
                 "")))

(support-deftest errors-warning-of-emacs-31-on-lexical-binding-opens-no-window
  (let ((look (car (support-play '((look))
                                 :init '((display-warning '(files missing-lexbind-cookie "pk.el")
                                                          "Missing cookie" :warning))))))
    (should (length= (support-field look 'windows) 1))))

;;;; Another copy

(support-deftest errors-installed-copy-does-not-stand-in-for-the-project
  (errors-test-record)
  (errors-test-package nil ".cask/pk.el")
  (let ((options '(:keywords (:extra-load-path (".cask" ".")))))
    (support-expect (apply #'errors-test-run "replay" options) 0)
    (errors-test-package '((pk-boom)))
    (support-expect (apply #'errors-test-run "replay" options) 1 "pk-boom")))

(support-deftest errors-orphaned-elc-does-not-beat-the-source
  (support-expect (errors-test-replay '((pk-boom)) t) 1)
  (delete-file "pk.el")
  (errors-test-package nil "lisp/pk.el")
  (support-expect (errors-test-run "replay") 0))

(support-deftest errors-in-a-timers-lambda-name-the-function-that-holds-it
  (support-write "pk.el" ";; -*- lexical-binding: t -*-
(defun pk-other (n) (run-at-time 0 nil (lambda () (message \"%s\" n))))
(defun pk-later (n) (run-at-time 0 nil (lambda () (when n (message \"%s\" (car n))))))
(provide 'pk)")
  (support-spec "requires: pk")
  (dolist (is-compiled '(nil t))
    (when is-compiled
      (should (byte-compile-file "pk.el")))
    (support-expect (support-run :script '((eval-elisp :code "(pk-later 1) t")
                                           (fail-test :reason "It signals."))
                                 :keywords '(:extra-load-path (".")))
                    1 "lambda() in pk-later  at pk.el:3")))

(support-deftest errors-a-hang-names-its-place
  (support-write "pk.el" "\n(defun pk-spin () (interactive) (while t))\n(provide 'pk)")
  (support-spec "requires: pk")
  (support-expect (support-run :script '((run-command :command "pk-spin")
                                         (fail-test :reason "It hangs."))
                               :keywords '(:extra-load-path ("."))
                               :lisp '((setq llm-test-timeout 3)))
                  1 "Backtrace:" "pk-spin()  at pk.el:2"))

(provide 'errors-test)
;;; errors-test.el ends here
