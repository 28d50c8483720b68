;;; lint.el --- Lint all the Lisp  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; What `make lint' runs: the compiler and checkdoc on every file, and
;; package-lint on the package.  No line of that Lisp or of the Rust may be
;; over 100 columns, and each link of the manual must lead somewhere.  Any
;; complaint makes the exit status 1.

;;; Code:

(require 'bytecomp)
(require 'checkdoc)

(defvar package-lint-main-file)
(declare-function package-lint-buffer "ext:package-lint")

(defconst lint-max-columns 100
  "The width of the longest line that is allowed.")

(defconst lint-root default-directory
  "The top folder of the checkout.")

(defvar lint-failed nil
  "Non-nil once there has been a complaint.")

(defun lint-complain (file line text)
  "Print TEXT as a complaint about LINE of FILE."
  (message "%s:%d: %s" (file-relative-name file) line text)
  (setq lint-failed t))

(defun lint-compile (file)
  "Compile FILE in a fresh Emacs, where only what it requires is loaded."
  (with-temp-buffer
    (unless (eq 0 (call-process
                   (expand-file-name invocation-name invocation-directory) nil t nil
                   "-Q" "--batch" "-L" "lisp" "-L" "test" "-L" "examples" "--eval"
                   (prin1-to-string
                    `(let ((output (make-temp-file "lint")))
                       (setq byte-compile-error-on-warn t
                             byte-compile-dest-file-function (lambda (_) output))
                       (kill-emacs (prog1 (if (byte-compile-file ,file) 0 1)
                                     (delete-file output)))))))
      (lint-complain file 1 (buffer-string)))))

(defun lint-width (file)
  "Complain about each line of FILE that is too wide.
In Rust, rustfmt leaves long strings, comments and macro bodies as they are."
  (with-temp-buffer
    (let ((coding-system-for-read 'utf-8))
      (insert-file-contents file))
    (while (not (eobp))
      (end-of-line)
      (when (> (current-column) lint-max-columns)
        (lint-complain file (line-number-at-pos)
                       (format "This line has %d columns; wrap it to %d"
                               (current-column) lint-max-columns)))
      (forward-line))))

(defun lint-docstrings (file)
  "Run checkdoc on FILE, which this buffer visits."
  (let ((checkdoc-autofix-flag 'never)
        ;; It takes the noun "tests" for a verb.
        (checkdoc-verb-check-experimental-flag nil)
        (checkdoc-create-error-function
         (lambda (text start &rest _)
           (lint-complain file (line-number-at-pos start) text)
           nil)))
    (checkdoc-current-buffer t)))

(defun lint-package (file)
  "Run package-lint on FILE, which this buffer visits."
  (let ((package-lint-main-file (expand-file-name "lisp/llm-test.el" lint-root)))
    (pcase-dolist (`(,line ,_ ,_ ,text) (package-lint-buffer))
      ;; The project has no home page to name, and Debian's package-lint is older than Emacs 28.1.
      (unless (string-match-p "Homepage or URL\\|uninstallable in all released" text)
        (lint-complain file line text)))))

(defun lint-files (extension &rest folders)
  "Return the files with EXTENSION in FOLDERS, and in their visible folders."
  (let ((name (format "\\`[^.].*\\.%s\\'" extension))
        (is-visible (lambda (folder) (not (string-prefix-p "." (file-name-nondirectory folder))))))
    (mapcan (lambda (folder)
              (directory-files-recursively (expand-file-name folder) name nil is-visible))
            folders)))

(dolist (folder (file-expand-wildcards "/usr/share/emacs/site-lisp/elpa-src/package-lint-[0-9]*"))
  (add-to-list 'load-path folder t))
(load "package-lint" nil t)

(defun lint-anchors (file)
  "Return the anchors of the headings in the Markdown FILE."
  (with-temp-buffer
    (insert-file-contents file)
    (let (anchors)
      (while (re-search-forward "^#+ \\(.*\\)" nil t)
        (push (string-replace " " "-" (replace-regexp-in-string "[^[:alnum:] _-]" ""
                                                                (downcase (match-string 1))))
              anchors))
      anchors)))

(defun lint-links (file)
  "Complain about each link of the Markdown FILE that leads to no file or heading."
  (with-temp-buffer
    (insert-file-contents file)
    (while (re-search-forward "](\\([^):#]*\\)\\(?:#\\([^)]*\\)\\)?)" nil t)
      (let* ((link (match-string 0))
             (anchor (match-string 2))
             (target (if (equal (match-string 1) "")
                         file
                       (expand-file-name (match-string 1) (file-name-directory file)))))
        (unless (and (file-exists-p target) (or (not anchor) (member anchor (lint-anchors target))))
          (lint-complain file (line-number-at-pos) (concat link " leads nowhere")))))))

(mapc #'lint-links (append (directory-files lint-root t "\\.md\\'") (lint-files "md" "docs")))
(mapc #'lint-width (append (lint-files "rs" "src") (lint-files "js" "src")))

(dolist (file (lint-files "el" "lisp" "test" "examples" "scripts"))
  (lint-width file)
  (lint-compile file)
  (with-current-buffer (find-file-noselect file)
    (lint-docstrings file)
    (when (string-prefix-p "lisp/" (file-relative-name file lint-root))
      (lint-package file))))

(kill-emacs (if lint-failed 1 0))

(provide 'lint)
;;; lint.el ends here
