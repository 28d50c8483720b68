;;; llm-test-probe-eval.el --- Evaluate a test's Lisp in the child  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; Runs in the child.  Reads, evaluates and prints the Lisp of set-up,
;; `eval-elisp' and `check', and tells evidence from a constant.

;;; Code:

(defun llm-test-probe--read (code)
  "Return the list of forms in the string CODE."
  (let ((position 0) forms)
    (while (progn
             (string-match "\\(?:[ \t\n\r\f]+\\|;.*\\)*" code position)
             (< (match-end 0) (length code)))
      (let ((read (condition-case nil
                      (read-from-string code position)
                    (end-of-file
                     (error "A parenthesis or a string is left open")))))
        (push (car read) forms)
        (setq position (cdr read))))
    (nreverse forms)))

(defun llm-test-probe--print (value limit)
  "Return the first LIMIT characters of VALUE as `prin1' prints it by default."
  (let ((print-length nil) (print-level nil) (print-circle nil)
        (print-quoted t) (print-gensym nil) (print-escape-newlines nil)
        (print-escape-control-characters nil) (print-escape-multibyte nil)
        (print-escape-nonascii t) (print-integers-as-characters nil)
        (float-output-format nil)
        (count 0) characters)
    (catch 'llm-test-probe--full
      ;; Printing signals on a structure that is nested too deeply.
      (ignore-errors
        (prin1 value (lambda (character)
                       (push character characters)
                       (when (>= (setq count (1+ count)) limit)
                         (throw 'llm-test-probe--full nil))))))
    (concat (nreverse characters))))

(defun llm-test-probe--describe (problem)
  "Return the message of the error PROBLEM, kept short."
  (let* ((print-length 20)
         (print-level 6)
         (text (error-message-string problem)))
    (substring text 0 (min (length text) 5000))))

(defun llm-test-probe--run (forms)
  "Evaluate FORMS in the selected window's buffer, and return the last value."
  (set-buffer (window-buffer))
  (let (value)
    (dolist (form forms value)
      (setq value (eval form t)))))

(defun llm-test-probe--answer (function)
  "Return the plist that FUNCTION returns, or one with the :error that it signals."
  (condition-case problem
      (funcall function)
    ((error quit) (list :error (llm-test-probe--describe problem)))))

(defun llm-test-probe--set-up (request)
  "Set the child up as REQUEST asks, or signal an error that names the part."
  (setq load-path (append (plist-get request :load-path-front)
                          load-path
                          (plist-get request :load-path-back)
                          nil))
  (mapc (lambda (part)
          (condition-case problem
              (if (plist-get part :feature)
                  (require (intern (plist-get part :feature)))
                (dolist (form (llm-test-probe--read (plist-get part :code)))
                  (eval form t)))
            (error (error "%s: %s" (plist-get part :origin)
                          (llm-test-probe--describe problem)))))
        (plist-get request :parts))
  nil)

;;;; Evidence

(defconst llm-test-probe--stateless
  '(not null eq eql equal equal-including-properties string= string-equal string<
        string-match string-match-p string-prefix-p string-suffix-p string-search
        string-empty-p = /= < > <= >= + - * / 1+ 1- zerop length identity car cdr
        nth member memq concat format substring upcase downcase intern stringp
        numberp integerp symbolp listp consp list cons vector)
  "Functions whose value depends on their arguments alone.")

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
     ((eq head 'condition-case) (funcall fixed (nth 1 parts)))
     ((memq head '(let let*)) (llm-test-probe--fixed-let parts known))
     ((memq head '(and or))
      (let ((all (mapcar fixed parts)))
        (car (or (memq (if (eq head 'or) 'true 'false) all)
                 (and (not (memq nil all)) '(t))))))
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

(defun llm-test-probe--examine (code limit)
  "Evaluate the evidence CODE, and print LIMIT characters of its value."
  (condition-case problem
      (let ((forms (llm-test-probe--read code)))
        (when (llm-test-probe--fixed (cons 'progn forms) nil)
          (error "Its truth is the same whatever Emacs does, so it proves nothing"))
        (llm-test-probe--answer
         (lambda ()
           (let* ((inhibit-interaction t)
                  (value (with-current-buffer (window-buffer)
                           (save-excursion (llm-test-probe--run forms)))))
             (list :value (llm-test-probe--print value limit)
                   :truthy (and value t))))))
    (error (list :refusal (llm-test-probe--describe problem)))))

(provide 'llm-test-probe-eval)
;;; llm-test-probe-eval.el ends here
