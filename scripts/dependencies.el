;;; dependencies.el --- Install what a package requires  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; The action loads this.  It installs the `Package-Requires' of the file that
;; its input `dependencies' names, but not that package itself.

;;; Code:

(require 'lisp-mnt)
(require 'package)
(require 'subr-x)

;; An Emacs that has been given archives of its own keeps them.
(when (equal package-archives (eval (car (get 'package-archives 'standard-value)) t))
  (add-to-list 'package-archives '("melpa" . "https://melpa.org/packages/") t))
(package-initialize)

(let* ((header (with-temp-buffer
                 (insert-file-contents (or (getenv "INPUT_DEPENDENCIES") ""))
                 (lm-header-multiline "package-requires")))
       (requirements (mapcar (lambda (entry)
                               (list (or (car-safe entry) entry)
                                     (version-to-list (or (car-safe (cdr-safe entry)) "0"))))
                             (and header (read (string-join header " "))))))
  (unless (seq-every-p (lambda (requirement) (apply #'package-installed-p requirement))
                       requirements)
    (package-refresh-contents)
    (package-download-transaction (package-compute-transaction nil requirements))))

;;; dependencies.el ends here
