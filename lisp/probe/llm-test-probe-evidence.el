;;; llm-test-probe-evidence.el --- Evaluate a check's Lisp in the child  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; Runs in the child.  Lisp whose truth cannot depend on what Emacs did is
;; refused, because a check with it would hold whatever the package does.

;;; Code:

(require 'llm-test-probe-eval "probe/llm-test-probe-eval")

(defconst llm-test-probe--stateless
  '(not null eq eql equal equal-including-properties string= string-equal string<
        string-match string-match-p string-prefix-p string-suffix-p string-search
        string-empty-p = /= < > <= >= + - * / 1+ 1- zerop length identity car cdr
        nth member memq concat format substring upcase downcase intern stringp
        numberp integerp symbolp listp consp list cons vector always ignore)
  "Functions whose value depends on their arguments alone.")

(defconst llm-test-probe--asserting
  '(error user-error signal cl--assertion-failed ert-fail re-search-forward re-search-backward
          search-forward search-backward search-forward-regexp search-backward-regexp)
  "Functions that are called in order to signal when something is not so.")

(defun llm-test-probe--asserts-p (form)
  "Return non-nil if FORM, whose macros are expanded, may signal by design."
  (cond ((or (not (proper-list-p form)) (memq (car form) '(nil quote condition-case))) nil)
        ((memq (car form) llm-test-probe--asserting)
         ;; A search signals only without its third argument.
         (not (and (string-search "search" (symbol-name (car form))) (nth 3 form))))
        (t (memq t (mapcar (lambda (part) (and (llm-test-probe--asserts-p part) t)) form)))))

(defun llm-test-probe--fixed-condition-case (parts known)
  "Do what `llm-test-probe--fixed' does for a `condition-case' with PARTS.
KNOWN is as there.  Whether its body signals may depend on Emacs's state."
  (let ((truths (mapcar (lambda (form) (llm-test-probe--fixed form known))
                        (cons (nth 1 parts)
                              (mapcar (lambda (handler) (cons 'progn (cdr handler)))
                                      (cddr parts))))))
    (cond ((not (llm-test-probe--holds-state-p (list (nth 1 parts)) known))
           (and (not (memq nil truths)) t))
          ((memq (car truths) '(true false))
           (and (not (remq (car truths) truths)) (car truths))))))

(defun llm-test-probe--fixed (form known)
  "Return non-nil if the truth of FORM does not depend on Emacs's state.
The value is `true' or `false' if that truth is known, and otherwise t.
KNOWN is an alist of the same for local variables."
  (let* ((form (macroexpand form))
         (head (car-safe form))
         (parts (cdr-safe form))
         (fixed (lambda (part) (llm-test-probe--fixed part known))))
    (cond
     ((null form) 'false)
     ((or (eq form t) (keywordp form)) 'true)
     ((symbolp form) (cdr (assq form known)))
     ((atom form) 'true)
     ((memq head '(quote function)) (if (car parts) 'true 'false))
     ((memq head '(progn setq save-excursion save-restriction save-current-buffer))
      (funcall fixed (car (last parts))))
     ((memq head '(prog1 unwind-protect)) (funcall fixed (car parts)))
     ((eq head 'condition-case) (llm-test-probe--fixed-condition-case parts known))
     ((memq head '(let let*)) (llm-test-probe--fixed-let parts known))
     ((memq head '(and or))
      (let ((all (mapcar fixed parts)))
        (car (or (memq (if (eq head 'or) 'true 'false) all)
                 (and (not (memq nil all)) '(t))))))
     ((eq head 'cond)
      (funcall fixed (and parts
                          (if (cdar parts)
                              `(if ,(caar parts) (progn ,@(cdar parts)) (cond ,@(cdr parts)))
                            `(or ,(caar parts) (cond ,@(cdr parts)))))))
     ((eq head 'if)
      (let ((test (funcall fixed (car parts)))
            (then (funcall fixed (nth 1 parts)))
            (else (funcall fixed (cons 'progn (cddr parts)))))
        (cond ((eq test 'true) then)
              ((eq test 'false) else)
              ((and (eq then else) (memq then '(true false))) then)
              (t (and test then else t)))))
     ((and (memq head '(eq eql equal = string= string-equal))
           (equal (car parts) (nth 1 parts)))
      'true)
     ((and parts (memq head '(list cons vector concat format message))) 'true)
     ((memq head llm-test-probe--stateless)
      (not (llm-test-probe--holds-state-p parts known))))))

(defun llm-test-probe--holds-state-p (forms known)
  "Return non-nil if the value of one of FORMS may depend on Emacs's state.
KNOWN is an alist whose non-nil values mark constant local variables."
  (and forms
       (or (let ((form (car forms)))
             (cond ((or (booleanp form) (keywordp form)) nil)
                   ((symbolp form) (not (cdr (assq form known))))
                   ((or (atom form) (memq (car form) '(quote function))) nil)
                   ((memq (car form) (append '(progn and or) llm-test-probe--stateless))
                    (llm-test-probe--holds-state-p (cdr form) known))
                   (t t)))
           (llm-test-probe--holds-state-p (cdr forms) known))))

(defun llm-test-probe--fixed-let (parts known)
  "Do what `llm-test-probe--fixed' does for a `let' with PARTS, given KNOWN."
  (dolist (binding (car parts))
    ;; A body of several forms may assign to its variables.
    (push (cons (or (car-safe binding) binding)
                (and (null (cddr parts))
                     (not (llm-test-probe--holds-state-p (cdr-safe binding) known))
                     (not (memq 'setq (flatten-tree (macroexpand-all (nth 1 parts)))))))
          known))
  (llm-test-probe--fixed (car (last (cdr parts))) known))

(defun llm-test-probe--examine (code)
  "Evaluate the evidence CODE, and return the reply."
  (condition-case problem
      (let ((forms (llm-test-probe--read code)))
        (when (and (llm-test-probe--fixed (cons 'progn forms) nil)
                   (not (llm-test-probe--asserts-p (macroexpand-all (cons 'progn forms)))))
          (error "Its truth is the same whatever Emacs does, so it proves nothing"))
        (llm-test-probe--answer
         (lambda ()
           (let* ((inhibit-interaction t)
                  (value (with-current-buffer (window-buffer)
                           (save-excursion (llm-test-probe--run forms)))))
             (list :kind (if value "true" "done"))))))
    (error (list :kind "refusal" :text (llm-test-probe--describe problem)))))

(provide 'llm-test-probe-evidence)
;;; llm-test-probe-evidence.el ends here
