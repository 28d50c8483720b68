;;; llm-test-probe-forms.el --- A package's Lisp as data  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; Runs in a child that only studies a package.  Reads the forms of libraries
;; and of tests, and tells what their symbols stand for.

;;; Code:

(require 'seq)
(require 'subr-x)
(require 'llm-test-probe-inventory "probe/llm-test-probe-inventory")

(defconst llm-test-probe--binary-modes '(archive-mode doc-view-mode image-mode tar-mode)
  "The modes for files that hold no text.")

(defun llm-test-probe--read-form ()
  "Return a list of the form after point, or nil if that cannot be read.
A circular form counts as such, so every form can be walked."
  (let (read-circle)
    (ignore-errors (list (read (current-buffer))))))

(defun llm-test-probe--read-top-level-form ()
  "Return the form after point.  If that cannot be read, move to the next one."
  (let ((start (point)))
    (car (or (llm-test-probe--read-form)
             (progn (goto-char (1+ start))
                    (when (re-search-forward "^(" nil 'move)
                      (backward-char)))))))

(defun llm-test-probe--forms-in (file)
  "Return the top-level forms in the source of FILE."
  (llm-test-probe--in-source
   file (lambda ()
          (set-syntax-table emacs-lisp-mode-syntax-table)
          (let (forms)
            (while (progn (forward-comment (buffer-size)) (not (eobp)))
              (push (llm-test-probe--read-top-level-form) forms))
            (nreverse forms)))))

(defun llm-test-probe--symbols-in (form)
  "Return the symbols in FORM, in order and with their repeats."
  (seq-filter #'symbolp (flatten-tree form)))

(defun llm-test-probe--subforms (form)
  "Return FORM if it is a proper list, and all such lists inside it."
  (and (consp form) (proper-list-p form)
       (cons form (mapcan #'llm-test-probe--subforms form))))

(defun llm-test-probe--package-files ()
  "Return the files from which the package has been loaded."
  (reverse (seq-filter #'llm-test-probe--package-file-p (mapcar #'car load-history))))

(defvar llm-test-probe--own-symbols nil
  "A hash table of the functions and the variables that the package defines.")

(defun llm-test-probe--own-symbol-p (symbol)
  "Return non-nil if the package defines SYMBOL."
  (unless llm-test-probe--own-symbols
    (setq llm-test-probe--own-symbols (make-hash-table :test #'eq))
    (dolist (definition (apply #'append (llm-test-probe--definitions)))
      (puthash (car definition) t llm-test-probe--own-symbols)))
  (gethash symbol llm-test-probe--own-symbols))

(defun llm-test-probe--editing-mode-p (symbol)
  "Return non-nil if SYMBOL is a major mode in which text or code is edited."
  (and (symbolp symbol) (fboundp symbol) (string-suffix-p "-mode" (symbol-name symbol))
       (not (memq symbol llm-test-probe--binary-modes))
       (if (llm-test-probe--own-symbol-p symbol)
           (and (commandp symbol) (equal (llm-test-probe--mode-kind symbol) "major"))
         (or (rassq symbol auto-mode-alist)
             (string-match-p "\\`Major mode.* edit" (or (ignore-errors (documentation symbol t))
                                                        ""))))))

(defun llm-test-probe--code (form)
  "Return FORM as the text of Lisp, on one line."
  (let ((print-escape-newlines t) (print-quoted t)
        print-length print-level)
    (prin1-to-string form)))

(defun llm-test-probe--setting (option value)
  "Return the text of Lisp that gives OPTION the form VALUE in all buffers."
  (llm-test-probe--code (list (if (local-variable-if-set-p option) 'setq-default 'setq)
                              option value)))

(provide 'llm-test-probe-forms)
;;; llm-test-probe-forms.el ends here
