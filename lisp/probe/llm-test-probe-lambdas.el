;;; llm-test-probe-lambdas.el --- Find where a lambda is written  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; Runs in the child, and is loaded for the first backtrace that needs it.  When
;; a timer or a hook calls an anonymous function, no frame names the package.
;; But that function shares its code with the definition in which it is written.

;;; Code:

(require 'llm-test-probe-backtrace "probe/llm-test-probe-backtrace")

(defconst llm-test-probe--deepest-form 60
  "How many levels of a definition are searched.")

(defun llm-test-probe--code-of (function)
  "Return the byte code of FUNCTION, or else a list that ends with its body.
Return nil for native code."
  (cond ((consp function) function)
        ;; Since Emacs 30, an interpreted function has the slots of a compiled one.
        ((and (functionp function) (not (symbolp function)) (not (subrp function)))
         (aref function 1))))

(defun llm-test-probe--holds-code-p (tree code depth)
  "Return non-nil if TREE, a part of a definition, has a lambda with CODE.
CODE is byte code, or else the lambda's last form.  DEPTH levels are searched."
  (let ((holds-p (lambda (parts)
                   (while (and parts (not (llm-test-probe--holds-code-p (car parts) code
                                                                        (1- depth))))
                     (pop parts))
                   parts)))
    (cond ((zerop depth) nil)
          ((byte-code-function-p tree)
           (or (eq (aref tree 1) code) (funcall holds-p (append (aref tree 2) nil))))
          ((and (consp tree) (proper-list-p tree))
           (or (and (eq (car tree) 'lambda) (equal (car (last tree)) code))
               (funcall holds-p tree))))))

(defun llm-test-probe--function-around (anonymous)
  "Return the name of the function in which the function ANONYMOUS is written.
Return nil unless exactly one function outside Emacs's own Lisp has that code."
  (let* ((whole (llm-test-probe--code-of anonymous))
         (code (if (consp whole) (car (last whole)) whole))
         found)
    (dolist (library (and code load-history))
      (unless (string-prefix-p llm-test-probe--built-in-folder (or (car library) ""))
        (dolist (entry (cdr library))
          (when (and (eq (car-safe entry) 'defun) (not (llm-test-probe--own-p (cdr entry))))
            (let ((definition (symbol-function (cdr entry))))
              (when (llm-test-probe--holds-code-p (if (byte-code-function-p definition)
                                                      definition
                                                    (llm-test-probe--code-of definition))
                                                  code llm-test-probe--deepest-form)
                (push (cdr entry) found)))))))
    (and (not (cdr (delete-dups found))) (car found))))

(provide 'llm-test-probe-lambdas)
;;; llm-test-probe-lambdas.el ends here
