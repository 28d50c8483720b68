;;; llm-test-probe-evaluated.el --- Find what a file evaluates  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; Gives each node that is evaluated its role.  Macros are expanded, the
;; package's own too, and a part of the source counts once it turns up where
;; a special form or a function evaluates it.  So quoted data, binding lists
;; and places need no rules of their own.

;;; Code:

(require 'llm-test-probe-syntax "probe/llm-test-probe-syntax")

(defconst llm-test-probe--declarations
  '(autoload declare declare-function defgroup define-obsolete-face-alias
             define-obsolete-function-alias define-obsolete-variable-alias eval-when-compile
             make-obsolete make-obsolete-variable provide require)
  "The heads of forms that are left alone, since they only declare or load.")

(defvar llm-test-probe--macros nil
  "The local macros in force, as `macroexpand' takes them.")

(defun llm-test-probe--walk-cell (cell role)
  "Walk the car of CELL, which is evaluated in ROLE."
  (when (consp cell)
    (let ((node (gethash cell llm-test-probe--cells)))
      (llm-test-probe--walk (car cell) role node)
      (when (and node (llm-test-probe--node-role node))
        (setf (llm-test-probe--node-alone node) t)))))

(defun llm-test-probe--walk-cells (cells role)
  "Walk each element of the list CELLS, which is evaluated in ROLE."
  (while (consp cells)
    (llm-test-probe--walk-cell cells role)
    (pop cells)))

(defun llm-test-probe--walk-body (body)
  "Walk the forms of BODY.  An atom before its end does nothing, and is left out."
  (while (consp body)
    (unless (and (atom (car body)) (cdr body))
      (llm-test-probe--walk-cell body 'statement))
    (pop body)))

(defun llm-test-probe--walk-values (pairs)
  "Walk every second element of PAIRS."
  (while (consp (cdr-safe pairs))
    (llm-test-probe--walk-cell (cdr pairs) 'value)
    (setq pairs (cddr pairs))))

(defun llm-test-probe--walk-function (function)
  "Walk the body of FUNCTION, if it is a lambda expression."
  (when (eq (car-safe function) 'lambda)
    (llm-test-probe--walk-body (cddr function))))

(defun llm-test-probe--forget-docstring (form)
  "See to it that the docstring of FORM is no code, wherever a macro puts it."
  (let* ((index (and (symbolp (car form)) (function-get (car form) 'doc-string-elt)))
         (cell (and (natnump index) (nthcdr index form))))
    ;; A function that has only a string returns it.
    (when (and (stringp (car cell))
               (or (cdr cell) (not (memq (car form) '(lambda defun defsubst)))))
      (remhash cell llm-test-probe--cells)
      (remhash (car cell) llm-test-probe--objects))))

(defun llm-test-probe--walk-atoms (form)
  "Walk the arguments of the macro call FORM that may be atoms.
Unlike a cons or a string, an atom cannot be recognized in an expansion."
  (pcase (car form)
    ((or 'when 'unless) (llm-test-probe--walk-cell (cdr form) 'test))
    ((or 'setf 'setq-local 'setq-default) (llm-test-probe--walk-values (cdr form)))
    ((or 'defvar-local 'cl-incf 'cl-decf) (llm-test-probe--walk-cell (cddr form) 'value))
    ('push (llm-test-probe--walk-cell (cdr form) 'value))))

(defun llm-test-probe--walk-expansion (form)
  "Walk what the macro call FORM expands to."
  (llm-test-probe--walk (macroexpand-1 form llm-test-probe--macros) 'value nil))

(defun llm-test-probe--lost-constants (form)
  "Return the cells of constants that the expansion of FORM has taken out of them.
Each ends the arguments of FORM, or a clause among them, as a body does."
  (let (cells)
    (dolist (list (cons form (cdr form)) cells)
      (let* ((cell (and (proper-list-p list) (cdr list) (last list)))
             (node (gethash cell llm-test-probe--cells))
             (value (car cell)))
        (when (and node (not (llm-test-probe--node-alone node))
                   (if (stringp value)
                       (llm-test-probe--node-role node)
                     (or (numberp value) (eq value t))))
          (push cell cells))))))

(defun llm-test-probe--trace-constant (cell form)
  "Find out whether the macro call FORM evaluates the constant in CELL.
A call stands in for it during one more expansion, since that can be recognized."
  (let ((node (gethash cell llm-test-probe--cells))
        (constant (car cell))
        (stand-in (list 'ignore))
        (tracer (make-llm-test-probe--node)))
    (puthash stand-in tracer llm-test-probe--objects)
    (puthash cell tracer llm-test-probe--cells)
    (setcar cell stand-in)
    (ignore-errors (llm-test-probe--walk-expansion form))
    (setcar cell constant)
    (puthash cell node llm-test-probe--cells)
    (when (llm-test-probe--node-role tracer)
      (setf (llm-test-probe--node-role node) (llm-test-probe--node-role tracer)
            (llm-test-probe--node-alone node) t))))

(defun llm-test-probe--walk-parts (form)
  "Walk those parts of the cons FORM that are evaluated."
  (let ((arguments (cdr form)))
    (pcase (car form)
      ((or 'quote 'defface))
      ('function (llm-test-probe--walk-function (car arguments)))
      ((or 'let 'let*)
       (dolist (binding (car arguments))
         (llm-test-probe--walk-cell (cdr-safe binding) 'value))
       (llm-test-probe--walk-body (cdr arguments)))
      ('setq (llm-test-probe--walk-values arguments))
      ((or 'defvar 'defconst 'defcustom) (llm-test-probe--walk-cell (cdr arguments) 'value))
      ((or 'if 'while)
       (llm-test-probe--walk-cell arguments 'test)
       (llm-test-probe--walk-cell (cdr arguments) 'statement)
       (llm-test-probe--walk-body (cddr arguments)))
      ('cond
       (dolist (clause arguments)
         (llm-test-probe--walk-cell clause 'test)
         (llm-test-probe--walk-body (cdr clause))))
      ('condition-case
          (llm-test-probe--walk-cell (cdr arguments) 'statement)
        (dolist (handler (cddr arguments))
          (llm-test-probe--walk-body (cdr handler))))
      ((or 'catch 'prog1)
       (llm-test-probe--walk-cell arguments 'value)
       (llm-test-probe--walk-cells (cdr arguments) 'statement))
      ('unwind-protect (llm-test-probe--walk-cells arguments 'statement))
      ((or 'progn 'inline 'save-excursion 'save-restriction 'save-current-buffer)
       (llm-test-probe--walk-body arguments))
      ((and head (guard (or (cdr (assq head llm-test-probe--macros)) (macrop head))))
       (llm-test-probe--walk-atoms form)
       (llm-test-probe--walk-expansion form)
       (dolist (cell (llm-test-probe--lost-constants form))
         (llm-test-probe--trace-constant cell form)))
      (head
       (llm-test-probe--walk-function head)
       (llm-test-probe--walk-cells arguments 'value)))))

(defun llm-test-probe--walk (form role holder)
  "Note that FORM is evaluated in ROLE, and walk it if it is new.
HOLDER is its node, if that is known from the list that it stands in."
  (let ((node (or holder (gethash form llm-test-probe--objects)))
        (head (car-safe form)))
    (cond
     ((and node (llm-test-probe--node-role node)))
     ((or (keywordp head) (memq head llm-test-probe--declarations)))
     ((eq head 'interactive)
      (when (consp (car-safe (cdr form)))
        (llm-test-probe--walk-cell (cdr form) 'value)))
     (t
      (when node
        (setf (llm-test-probe--node-role node) role))
      ;; A macro that rejects its arguments leaves them alone.
      (when (consp form)
        (ignore-errors
          (llm-test-probe--forget-docstring form)
          (llm-test-probe--walk-parts form)))))))

(defun llm-test-probe--walk-before-expanding (form &optional macros)
  "Walk FORM with the local MACROS, before `macroexpand-all' makes a copy of it."
  (let ((llm-test-probe--macros macros))
    (llm-test-probe--walk form 'value nil)))

(defun llm-test-probe--find-evaluated (nodes)
  "Give a role to all that is evaluated in the top-level NODES."
  (advice-add 'macroexpand-all :before #'llm-test-probe--walk-before-expanding)
  (unwind-protect
      (let ((lexical-binding t)
            (inhibit-message t))
        (dolist (node nodes)
          (llm-test-probe--walk (llm-test-probe--node-value node) 'statement node)))
    (advice-remove 'macroexpand-all #'llm-test-probe--walk-before-expanding)))

(provide 'llm-test-probe-evaluated)
;;; llm-test-probe-evaluated.el ends here
