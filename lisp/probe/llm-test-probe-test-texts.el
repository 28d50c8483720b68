;;; llm-test-probe-test-texts.el --- The texts in a package's tests  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; Runs in a child that only studies a package.  An ERT or buttercup test puts a
;; text into a buffer with `insert', or hands it to a helper as its first string.
;; The tests are only read, and never evaluated.

;;; Code:

(require 'llm-test-probe-forms "probe/llm-test-probe-forms")

(defconst llm-test-probe--longest-test-text 2000
  "The most characters of a text that is taken from a test.")

(defconst llm-test-probe--test-heads '(ert-deftest it)
  "The heads of the forms that are one test each.")

(defconst llm-test-probe--framework-heads
  '(describe ert-fail ert-info ert-skip expect should should-error should-not xdescribe xit)
  "The other heads of ERT and buttercup that take a string, which is no text.")

(defvar llm-test-probe--helpers nil
  "An alist of the functions and macros that the tests define, with their forms.")

(defun llm-test-probe--mode-of-test (form &optional seen)
  "Return the first major mode that FORM names, or that a helper in it does.
SEEN lists the helpers that are being searched."
  (let ((symbols (delete-dups (llm-test-probe--symbols-in form))))
    (or (seq-find #'llm-test-probe--editing-mode-p symbols)
        (seq-some (lambda (symbol)
                    (let ((helper (assq symbol llm-test-probe--helpers)))
                      (and helper (not (memq symbol seen)) (not (length> seen 3))
                           (llm-test-probe--mode-of-test (cdr helper) (cons symbol seen)))))
                  symbols))))

(defun llm-test-probe--option-binding-p (variable value)
  "Return non-nil if a user could give VARIABLE the form VALUE as it stands."
  (and (symbolp variable) (boundp variable) (not (fboundp variable))
       (custom-variable-p variable)
       (not (string-match-p "\\`debug-\\|\\`inhibit-" (symbol-name variable)))
       (or (memq (car-safe value) '(quote function)) (booleanp value) (numberp value)
           ;; A file's name is that of a fixture, which the child does not have.
           (keywordp value) (and (stringp value) (not (string-match-p "\\`[/~.]" value))))
       ;; A test's own function is not there for a user.
       (not (seq-some (lambda (symbol) (assq symbol llm-test-probe--helpers))
                      (llm-test-probe--symbols-in value)))))

(defun llm-test-probe--options-bound-by (form)
  "Return an alist of the options that FORM itself binds or sets, with values."
  (seq-filter (lambda (pair) (llm-test-probe--option-binding-p (car pair) (cdr pair)))
              (mapcar (lambda (binding) (cons (car-safe binding) (car-safe (cdr-safe binding))))
                      (pcase (car form)
                        ((or 'let 'let*) (and (proper-list-p (cadr form)) (cadr form)))
                        ((or 'setq 'setq-local 'setopt) (seq-partition (cdr form) 2))))))

(defun llm-test-probe--constant-text (form)
  "Return the string that FORM is, or that it joins from strings, or else nil."
  (cond ((stringp form) form)
        ((and (memq (car-safe form) '(concat insert)) (proper-list-p form))
         (let ((parts (mapcar #'llm-test-probe--constant-text (cdr form))))
           (and (not (memq nil parts)) (apply #'concat parts))))))

(defun llm-test-probe--text-given-by (form)
  "Return the text that the call FORM puts into a buffer, if it seems to put one."
  (let ((head (car form)))
    (cond ((eq head 'insert) (llm-test-probe--constant-text form))
          ((or (not (symbolp head)) (keywordp head) (boundp head)
               (memq head llm-test-probe--test-heads) (memq head llm-test-probe--framework-heads))
           nil)
          ((or (assq head llm-test-probe--helpers) (not (fboundp head)))
           (seq-some #'llm-test-probe--constant-text (cdr form))))))

(defun llm-test-probe--describe-test-text (text options scope tests)
  "Return the module's plist for TEXT, around which the alist OPTIONS is bound.
The options that the form SCOPE binds count too.  TESTS are the forms around it,
the innermost first."
  (let ((all (append (mapcan #'llm-test-probe--options-bound-by (llm-test-probe--subforms scope))
                     options))
        (mode (seq-some #'llm-test-probe--mode-of-test (cons scope tests))))
    (list :text text
          :test (and (memq (caar tests) llm-test-probe--test-heads) (format "%s" (cadar tests)))
          :mode (and mode (symbol-name mode))
          :settings (vconcat (mapcar (lambda (option)
                                       (llm-test-probe--setting option (alist-get option all)))
                                     (delete-dups (mapcar #'car all))))
          :calls (vconcat (mapcar #'symbol-name
                                  (seq-filter #'llm-test-probe--own-symbol-p
                                              (delete-dups
                                               (llm-test-probe--symbols-in (car tests)))))))))

(defun llm-test-probe--texts-in (form options tests)
  "Return the module's plist for each text in FORM.
OPTIONS and TESTS are as for `llm-test-probe--describe-test-text'."
  (when (and (consp form) (proper-list-p form) (not (eq (car form) 'quote)))
    (let ((text (llm-test-probe--text-given-by form))
          (options (append (llm-test-probe--options-bound-by form) options))
          (tests (if (memq (car form) llm-test-probe--test-heads) (cons form tests) tests)))
      (if (and text (length> text 1) (length< text llm-test-probe--longest-test-text)
               (not (string-match-p "[^\t\n -~\u00a0-\U0010ffff]" text)))
          (list (llm-test-probe--describe-test-text
                 text options (if (eq (car form) 'insert) (car tests) form) tests))
        (mapcan (lambda (part) (llm-test-probe--texts-in part options tests))
                ;; A binding looks like the call of a helper.
                (if (memq (car form) '(let let*)) (cddr form) form))))))

(defun llm-test-probe--test-texts (files)
  "Return a vector of the module's plists for the texts in the test FILES."
  (let* ((forms (mapcan #'llm-test-probe--forms-in files))
         (is-helper (lambda (form) (memq (car-safe form) '(cl-defmacro cl-defun defmacro defun))))
         (llm-test-probe--helpers (mapcar #'cdr (seq-filter is-helper forms))))
    (vconcat (mapcan (lambda (form)
                       (unless (or (funcall is-helper form)
                                   (memq (car-safe form) '(defconst defvar require)))
                         (ignore-errors (llm-test-probe--texts-in form nil (list form)))))
                     forms))))

(provide 'llm-test-probe-test-texts)
;;; llm-test-probe-test-texts.el ends here
