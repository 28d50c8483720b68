;;; llm-test-probe-trial.el --- Find the kind of an error's handler  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; Runs in the child.  Lisp cannot see the handlers that are in force, so the
;; probe signals an error again, as a trial, with a debugger that throws.  A
;; handler that lets the debugger in is found out that way.  Any other handler
;; gets the error from the trial, just as it would have from the first signal.
;;
;; A trial also runs the handlers of `handler-bind', which Emacs 30 added.
;; Each is wrapped, so that it runs once and sees none of the trial's bindings.

;;; Code:

(defconst llm-test-probe--trial-bindings
  '((debug-on-error . t) (debug-on-signal) (debug-ignored-errors) (inhibit-debugger)
    (internal-when-entered-debugger . -1) (debugger . llm-test-probe--end-trial))
  "An alist of the variables that a trial binds, each with its value.")

(defvar llm-test-probe--bindings-before-trial nil
  "During a trial, an alist of the variables that it binds, as they were before.")

(defun llm-test-probe--call-with-bindings (bindings function)
  "Call FUNCTION with the alist BINDINGS of dynamic variables in force."
  (eval `(let ,(mapcar (lambda (binding) `(,(car binding) ',(cdr binding))) bindings)
           (funcall ',function))))

(defun llm-test-probe--end-trial (&rest _)
  "Leave the trial in progress, as its debugger."
  (throw 'llm-test-probe--trial nil))

(defun llm-test-probe--try-handler (signal-again hook)
  "Call SIGNAL-AGAIN, which signals, and return only if the debugger is let in.
HOOK is the `signal-hook-function' for any handler of `handler-bind'."
  (let ((llm-test-probe--bindings-before-trial
         (cons (cons 'signal-hook-function hook)
               (mapcar (lambda (binding) (cons (car binding) (symbol-value (car binding))))
                       llm-test-probe--trial-bindings))))
    (catch 'llm-test-probe--trial
      (llm-test-probe--call-with-bindings llm-test-probe--trial-bindings signal-again))))

(defun llm-test-probe--run-once (handler)
  "Return a function for `handler-bind' that has HANDLER run once for each error."
  (let (ran-in-trial)
    (lambda (problem)
      (let ((bindings llm-test-probe--bindings-before-trial)
            (llm-test-probe--bindings-before-trial nil))
        (if (and (not bindings) (equal ran-in-trial problem))
            (setq ran-in-trial nil)
          (llm-test-probe--call-with-bindings bindings (lambda () (funcall handler problem)))
          (setq ran-in-trial (and bindings problem)))))))

(defun llm-test-probe--wrap-handlers (handler-bind-1 body clauses)
  "Call HANDLER-BIND-1 with BODY and CLAUSES, whose handlers then run once."
  (let (wrapped)
    (while (cdr clauses)
      (push (pop clauses) wrapped)
      (push (llm-test-probe--run-once (pop clauses)) wrapped))
    (apply handler-bind-1 body (nconc (nreverse wrapped) clauses))))

(defun llm-test-probe--replace-primitive (name function)
  "Make FUNCTION the definition of the primitive NAME, with no trampoline.
That would cost a compiler's run.  Without one, only native code keeps the
primitive, and in the child only Emacs's own Lisp is native."
  (llm-test-probe--call-with-bindings
   '((native-comp-enable-subr-trampolines) (comp-enable-subr-trampolines))
   (lambda () (fset name function))))

(when (fboundp 'handler-bind-1)
  (let ((primitive (symbol-function 'handler-bind-1)))
    (llm-test-probe--replace-primitive
     'handler-bind-1
     (lambda (body &rest clauses) (llm-test-probe--wrap-handlers primitive body clauses)))))

(provide 'llm-test-probe-trial)
;;; llm-test-probe-trial.el ends here
