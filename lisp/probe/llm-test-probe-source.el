;;; llm-test-probe-source.el --- What a Lisp file defines, and where  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; Runs in the child, and is loaded for the first backtrace that needs it.
;; Emacs's reader finds the definitions of a file, for backtraces, for the
;; inventory and for mutation.

;;; Code:

(defconst llm-test-probe--definers
  '((function . "defun\\|defsubst\\|defmacro\\|defmethod\\|def.*-mode\\'\\|define-.*fix\\'")
    (variable . "\\`def\\(?:var\\|const\\|custom\\)")
    (mention . "\\`define-key\\'")
    (other . "def")
    (mention . ""))
  "The kinds of forms that name a symbol, each with a pattern for their heads.
The first kind that fits counts.  A mention may be the call of a macro that
defines the symbol.")

(defconst llm-test-probe--deepest-definition 3
  "Inside how many forms a definition is looked for, as in `eval-and-compile'.")

(defun llm-test-probe--named-by (form)
  "Return the symbol that FORM has as its first argument, be it quoted, or nil."
  (let* ((first (car-safe (cdr-safe form)))
         (name (if (memq (car-safe first) '(quote function)) (car-safe (cdr first)) first)))
    (and (symbolp (car-safe form)) (symbolp name) name)))

(defun llm-test-probe--kind-of-form (form)
  "Return the kind in `llm-test-probe--definers' of FORM, which names a symbol."
  (let ((definers llm-test-probe--definers))
    (while (not (string-match-p (cdar definers) (symbol-name (car form))))
      (pop definers))
    (caar definers)))

(defun llm-test-probe--read-definitions (end depth)
  "Return (NAME KIND START END) for each form up to END that names a symbol.
DEPTH is the number of forms around point."
  (let (found)
    ;; The dot of a pair is no form, and ends the search of its list.
    (ignore-errors
      (while (progn (forward-comment (buffer-size)) (< (point) end))
        (let* ((start (point))
               (form (read (current-buffer)))
               (name (llm-test-probe--named-by form))
               (kind (and name (llm-test-probe--kind-of-form form)))
               (form-end (point)))
          (when name
            (push (list name kind start form-end) found))
          (when (and (memq kind '(nil mention)) (eq (char-after start) ?\()
                     (< depth llm-test-probe--deepest-definition))
            (goto-char (1+ start))
            (setq found (nconc (nreverse (llm-test-probe--read-definitions (1- form-end)
                                                                           (1+ depth)))
                               found))
            (goto-char form-end)))))
    (nreverse found)))

(defun llm-test-probe--definitions-in-buffer ()
  "Return (NAME KIND START END) for each form of this buffer that names a symbol."
  (set-syntax-table emacs-lisp-mode-syntax-table)
  (goto-char (point-min))
  (llm-test-probe--read-definitions (point-max) 0))

(defun llm-test-probe--in-source (file function)
  "Call FUNCTION in a buffer with the source of the loaded FILE, if it has one."
  (let ((source (concat (file-name-sans-extension file) ".el"))
        (coding-system-for-read 'utf-8)
        signal-hook-function file-name-handler-alist last-coding-system-used)
    (when (and (file-name-absolute-p source) (file-regular-p source) (file-readable-p source))
      (save-match-data
        (with-temp-buffer
          (insert-file-contents source)
          (funcall function))))))

(defun llm-test-probe--lines-in-buffer ()
  "Return an alist of the symbols that this buffer names, with the line of each.
Of several forms that name a symbol, a function's definition comes first."
  (let ((definitions (llm-test-probe--definitions-in-buffer))
        (by-kind (mapcar #'list '(function other variable mention)))
        (line 1))
    (goto-char (point-min))
    (dolist (definition definitions)
      (while (search-forward "\n" (nth 2 definition) 'move)
        (setq line (1+ line)))
      (push (cons (car definition) line) (cdr (assq (nth 1 definition) by-kind))))
    (mapcan (lambda (kind) (nreverse (cdr kind))) by-kind)))

(defvar llm-test-probe--lines nil
  "An alist of the files that have been read, each with the lines of its symbols.")

(defvar llm-test-probe--omits-lines nil
  "Non-nil if no file is read for its lines, since the module knows them.
That takes longer than many actions do.")

(defun llm-test-probe--line-of (symbol file)
  "Return the line at which the source of the loaded FILE defines SYMBOL, or nil."
  (unless (or llm-test-probe--omits-lines (assoc file llm-test-probe--lines))
    (push (cons file (llm-test-probe--in-source file #'llm-test-probe--lines-in-buffer))
          llm-test-probe--lines))
  (cdr (assq symbol (cdr (assoc file llm-test-probe--lines)))))

(defun llm-test-probe--line-of-form-before (position file)
  "Return the line at which the top-level form of FILE starts that has POSITION.
A form that ends there counts, and so does one that cannot be read."
  (llm-test-probe--in-source
   file (lambda ()
          (set-syntax-table emacs-lisp-mode-syntax-table)
          (let ((start (point-min)))
            (ignore-errors
              (while (< (point) position)
                (forward-comment (buffer-size))
                (setq start (point))
                (read (current-buffer))))
            (line-number-at-pos start)))))

(defun llm-test-probe--first-mention (symbol file)
  "Return the first line in the source of FILE that has SYMBOL, or nil."
  (llm-test-probe--in-source
   file (lambda ()
          (set-syntax-table emacs-lisp-mode-syntax-table)
          (and (re-search-forward (concat "\\_<" (regexp-quote (symbol-name symbol)) "\\_>") nil t)
               (line-number-at-pos)))))

(defun llm-test-probe--autoloaded-in (file)
  "Return the symbols that have an autoload cookie in the source of FILE."
  (llm-test-probe--in-source
   file (lambda ()
          (let (names)
            (while (re-search-forward "^;;;###autoload\\b" nil t)
              (push (llm-test-probe--named-by (ignore-errors (read (current-buffer)))) names))
            (delq nil names)))))

(provide 'llm-test-probe-source)
;;; llm-test-probe-source.el ends here
