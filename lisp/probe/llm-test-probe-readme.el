;;; llm-test-probe-readme.el --- The set-up that a README shows  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; Runs in a child that only studies a package.  Finds the Lisp in a README or a
;; Commentary, and keeps the forms that configure the package and that work
;; here.  `use-package' is spelled out as plain forms, since Emacs 28 lacks it
;; and since it could install something.

;;; Code:

(require 'llm-test-probe-forms "probe/llm-test-probe-forms")

(defconst llm-test-probe--configuring-heads
  '(add-hook add-to-list customize-set-variable define-key defun defvar
             eval-after-load global-set-key push require setq setq-default with-eval-after-load)
  "The heads of forms that configure, beside the package's own functions.")

(defconst llm-test-probe--installing-pattern
  "\\`\\(?:package-\\|straight-\\|quelpa\\|el-get\\|elpaca\\|url-\\|use-package\\|load\\b\\)"
  "A regular expression for the symbols of a form that fetches or loads files.")

;;;; Finding the forms

(defun llm-test-probe--keep-only-commentary ()
  "Leave of this buffer's library only its Commentary, with no semicolons."
  (let ((case-fold-search t))
    (delete-region (point-min) (if (re-search-forward "^;;;+ *Commentary" nil t)
                                   (point)
                                 (point-max)))
    (delete-region (if (re-search-forward "^;;;+ *Code\\|^(" nil t) (match-beginning 0) (point-max))
                   (point-max))
    (goto-char (point-min))
    (while (re-search-forward "^;+" nil t)
      (replace-match ""))))

(defun llm-test-probe--blocks-in-buffer ()
  "Return the blocks of Lisp in this buffer's prose, each as a list of forms."
  (set-syntax-table emacs-lisp-mode-syntax-table)
  (goto-char (point-min))
  (let (blocks)
    (while (re-search-forward "^[ \t]*(" nil t)
      (backward-char)
      (let ((end (1+ (point)))
            block form)
        (while (and (eq (char-after) ?\() (setq form (llm-test-probe--read-form)))
          (push (car form) block)
          (setq end (point))
          (forward-comment (buffer-size)))
        (push (nreverse block) blocks)
        (goto-char end)))
    (nreverse blocks)))

(defun llm-test-probe--files-in-buffer ()
  "Return the module's plists for the blocks that show a file in Emacs's folder.
Such a block starts with a comment that is the file's name."
  (goto-char (point-min))
  (let ((case-fold-search t)
        files)
    (while (re-search-forward (concat "^ *\\(?:```\\|#\\+begin_src\\).*\n *[;#]+ *"
                                      "~/\\.\\(?:emacs\\.d\\|config/emacs\\)/\\([[:alnum:]_-]+"
                                      "\\(?:\\.[[:alnum:]]+\\)?\\) *\n")
                              nil t)
      (let ((name (match-string 1))
            (start (point)))
        (when (and (not (string-suffix-p "init.el" name))
                   (re-search-forward "^ *\\(?:```\\|#\\+end_src\\)" nil t))
          (push (vector (file-relative-name (concat user-emacs-directory name) "~/")
                        (buffer-substring start (match-beginning 0)))
                files))))
    (nreverse files)))

;;;; Plain forms

(defun llm-test-probe--entries (arguments)
  "Return the conses in the ARGUMENTS of a keyword of `use-package', in order.
Keywords and symbols between them are kept."
  (mapcan (lambda (argument)
            (if (and (proper-list-p argument) (or (consp (car argument)) (keywordp (car argument))))
                (llm-test-probe--entries argument)
              (list argument)))
          arguments))

(defun llm-test-probe--key-forms (entries)
  "Return the forms that bind the keys in ENTRIES, which are those of a `:bind'."
  (let ((map 'global-map)
        forms)
    (while entries
      (pcase (pop entries)
        (:map (setq map (pop entries)))
        (`(,key . ,command)
         (push `(define-key ,map ,(if (stringp key) `(kbd ,key) key)
                            ,(if (llm-test-probe--keymap-of command) command `#',command))
               forms))))
    (nreverse forms)))

(defun llm-test-probe--hook-forms (entry mode)
  "Return the forms for ENTRY of a `:hook', whose function is by default MODE."
  (let* ((is-pair (and (consp entry) (cdr entry)
                       (or (symbolp (cdr entry)) (functionp (cdr entry)))))
         (hooks (if is-pair (car entry) entry)))
    (mapcar (lambda (hook)
              `(add-hook ',(intern (format "%s-hook" hook)) #',(if is-pair (cdr entry) mode)))
            (if (listp hooks) hooks (list hooks)))))

(defun llm-test-probe--clause-forms (name keyword arguments)
  "Return plain forms for KEYWORD with ARGUMENTS, in a `use-package' of NAME."
  (let ((mode (intern (concat (string-remove-suffix "-mode" (symbol-name name)) "-mode"))))
    (pcase keyword
      ((or :preface :init :config) arguments)
      (:custom (mapcar (lambda (entry) `(customize-set-variable ',(car entry) ,(cadr entry)))
                       (llm-test-probe--entries arguments)))
      ((or :bind :bind* :bind-keymap)
       (llm-test-probe--key-forms (llm-test-probe--entries arguments)))
      (:hook (mapcan (lambda (entry) (llm-test-probe--hook-forms entry mode))
                     (mapcan (lambda (argument)
                               (if (proper-list-p argument)
                                   (copy-sequence argument)
                                 (list argument)))
                             arguments))))))

(defun llm-test-probe--use-package-forms (name clauses)
  "Return plain forms for a `use-package' of NAME with CLAUSES."
  (let (early late)
    (while clauses
      (let* ((keyword (pop clauses))
             (arguments (seq-take-while (lambda (part) (not (keywordp part))) clauses))
             (forms (ignore-errors (llm-test-probe--clause-forms name keyword arguments))))
        (setq clauses (nthcdr (length arguments) clauses))
        (if (memq keyword '(:init :config))
            (setq late (append late forms))
          (setq early (append early forms)))))
    (append early late)))

(defun llm-test-probe--plain-forms (form)
  "Return forms that do what FORM does, and that Emacs 28 knows."
  (pcase form
    ((pred (not proper-list-p)) nil)
    (`(use-package ,(and name (pred symbolp)) . ,clauses)
     (and (or (featurep name) (locate-library (symbol-name name)))
          (mapcan #'llm-test-probe--plain-forms (llm-test-probe--use-package-forms name clauses))))
    (`(progn . ,forms) (mapcan #'llm-test-probe--plain-forms forms))
    (`(setopt . ,pairs)
     (mapcar (lambda (pair) `(customize-set-variable ',(car pair) ,(cadr pair)))
             (seq-partition pairs 2)))
    (`(,(or 'keymap-global-set 'bind-key) ,key ,command) `((global-set-key (kbd ,key) ,command)))
    (`(keymap-set ,map ,key ,command) `((define-key ,map (kbd ,key) ,command)))
    (_ (list form))))

;;;; Choosing among them

(defun llm-test-probe--configures-p (form)
  "Return non-nil if FORM is one with which a user would configure the package."
  (let ((head (car form))
        (symbols (llm-test-probe--symbols-in form)))
    (and (or (memq head llm-test-probe--configuring-heads)
             ;; The call of a command is an example of its use.
             (and (fboundp head) (llm-test-probe--own-symbol-p head)
                  (or (not (commandp head)) (equal (llm-test-probe--mode-kind head) "minor")
                      (string-match-p "setup\\|enable" (symbol-name head)))))
         (seq-some (lambda (symbol)
                     (or (llm-test-probe--own-symbol-p symbol) (get symbol 'llm-test-probe--shown)))
                   symbols)
         (not (seq-some (lambda (symbol)
                          (and (string-match-p llm-test-probe--installing-pattern
                                               (symbol-name symbol))
                               (not (llm-test-probe--own-symbol-p symbol))))
                        symbols)))))

(defun llm-test-probe--names-absent-function-p (form)
  "Return non-nil if FORM names a function that is not there, as an example may."
  (seq-some (lambda (part)
              (pcase part
                (`(function ,(and name (pred symbolp))) (not (fboundp name)))
                (`(,(or 'add-hook 'define-key 'global-set-key) . ,arguments)
                 (seq-some (lambda (argument)
                             (pcase argument
                               (`',(and name (pred symbolp)) (not (fboundp name)))))
                           (cdr arguments)))))
            (llm-test-probe--subforms form)))

(defun llm-test-probe--used-p (definition block)
  "Return non-nil if a form of BLOCK gives the package what DEFINITION defines."
  (and (memq (car definition) '(defun defvar))
       (seq-some (lambda (form)
                   (and (not (eq form definition))
                        (memq (cadr definition) (llm-test-probe--symbols-in form))
                        (llm-test-probe--configures-p form)))
                 block)))

(defun llm-test-probe--works-p (form block)
  "Evaluate FORM of BLOCK if it configures the package; return t if that works."
  (ignore-errors
    (when (llm-test-probe--used-p form block)
      (put (cadr form) 'llm-test-probe--shown t))
    (when (and (llm-test-probe--configures-p form)
               (not (llm-test-probe--names-absent-function-p form)))
      (let ((inhibit-interaction t))
        (eval form t))
      (when (eq (car form) 'defun)
        (put (cadr form) 'llm-test-probe--shown t))
      t)))

(defun llm-test-probe--read-document (file)
  "Return the blocks of forms in the README or library FILE, and its files."
  (with-temp-buffer
    (let ((coding-system-for-read 'utf-8))
      (insert-file-contents file))
    (when (string-suffix-p ".el" file)
      (llm-test-probe--keep-only-commentary))
    (cons (llm-test-probe--blocks-in-buffer) (llm-test-probe--files-in-buffer))))

(defun llm-test-probe--configurations (files)
  "Return the module's plist of the set-up that the documents FILES show."
  (let* ((documents (mapcar (lambda (file) (ignore-errors (llm-test-probe--read-document file)))
                            files))
         (working (lambda (block)
                    (let ((forms (mapcan (lambda (form)
                                           (ignore-errors (llm-test-probe--plain-forms form)))
                                         block)))
                      (mapcar #'llm-test-probe--code
                              (seq-filter (lambda (form) (llm-test-probe--works-p form forms))
                                          forms))))))
    (list :configurations
          (vconcat (mapcar #'vconcat (delq nil (mapcar working (seq-mapcat #'car documents)))))
          :configuration-files (vconcat (seq-mapcat #'cdr documents)))))

(provide 'llm-test-probe-readme)
;;; llm-test-probe-readme.el ends here
