;;; llm-test-probe-aim.el --- What leads to changed code  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; Runs in a child that only studies a package.  Finds the definitions from
;; which changed forms are reached, and other values for the options that those
;; forms read.  A form is known here by a list of its name and of its symbols.

;;; Code:

(require 'llm-test-probe-forms "probe/llm-test-probe-forms")

(defconst llm-test-probe--farthest-caller 6
  "Through how many definitions a changed form may be reached.")

(defun llm-test-probe--distances (changed forms)
  "Return an alist of the names of FORMS that lead to CHANGED, with how far."
  (let* ((names (delete-dups (mapcar #'car changed)))
         (distances (mapcar (lambda (name) (cons name 0)) names)))
    (dotimes (level llm-test-probe--farthest-caller)
      ;; All keys of a keymap would lead to its mode, and from there to everything.
      (let ((callees (seq-remove #'llm-test-probe--keymap-of names)))
        (setq names nil)
        (pcase-dolist (`(,name . ,symbols) forms)
          (when (and (not (assq name distances))
                     (seq-some (lambda (callee) (memq callee symbols)) callees))
            (push name names)
            (push (cons name (1+ level)) distances)))))
    (nreverse distances)))

(defun llm-test-probe--constants-of (type)
  "Return the values that the custom TYPE names one by one."
  (pcase type
    ((or 'boolean `(boolean . ,_)) '(t nil))
    (`(const . ,arguments) (while (keywordp (car arguments))
                             (setq arguments (cddr arguments)))
     (list (car arguments)))
    (`(other . ,arguments) (last arguments))
    (`(,(or 'choice 'radio) . ,types) (seq-mapcat #'llm-test-probe--constants-of types))))

(defun llm-test-probe--other-values (option)
  "Return some values that a user may give OPTION in place of its own."
  (let ((value (default-value option))
        (type (get option 'custom-type)))
    (seq-take (remove value (delete-dups
                             (append (llm-test-probe--constants-of type)
                                     ;; The options of Emacs's C code have no type yet.
                                     (and (not type) (booleanp value) (list (not value)))
                                     (and (natnump value) (> value 1) (list (/ value 2)))
                                     nil)))
              3)))

(defun llm-test-probe--other-settings (forms)
  "Return the Lisp that gives other values to the options that FORMS name."
  (seq-mapcat (lambda (option)
                (mapcar (lambda (value) (llm-test-probe--setting option (macroexp-quote value)))
                        (llm-test-probe--other-values option)))
              (seq-filter (lambda (symbol)
                            (and (custom-variable-p symbol) (default-boundp symbol)
                                 (not (string-match-p "-mode\\'\\|\\`debug-"
                                                      (symbol-name symbol)))))
                          (delete-dups (seq-mapcat #'cdr forms)))))

(defun llm-test-probe--aim (changed forms)
  "Return the module's plist of what leads to the CHANGED ones among FORMS."
  (let* ((distances (llm-test-probe--distances changed forms))
         (callers (seq-filter (lambda (form) (eq (cdr (assq (car form) distances)) 1)) forms)))
    (list :distances (vconcat (mapcar (lambda (entry)
                                        (vector (symbol-name (car entry)) (cdr entry)))
                                      distances))
          :settings (vconcat (llm-test-probe--other-settings (append changed callers))))))

(provide 'llm-test-probe-aim)
;;; llm-test-probe-aim.el ends here
