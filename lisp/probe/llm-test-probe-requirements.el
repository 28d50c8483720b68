;;; llm-test-probe-requirements.el --- Check Package-Requires  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; Runs in the child, after the set-up, since that may have changed the load path.
;; Compares the project's `Package-Requires' with what this Emacs finds.  It reads
;; the headers itself, because the child must load no library that a user might lack.

;;; Code:

(defconst llm-test-probe--header-bytes 8000
  "How much of a file's start is searched for its headers.")

(defun llm-test-probe--in-file-head (file function)
  "Call FUNCTION in a buffer with the start of FILE, if that can be read."
  (when (and file (file-regular-p file) (file-readable-p file))
    (with-temp-buffer
      (let ((coding-system-for-read 'utf-8) (case-fold-search t)
            file-name-handler-alist last-coding-system-used)
        (insert-file-contents file nil 0 llm-test-probe--header-bytes)
        (save-match-data (ignore-errors (funcall function)))))))

(defun llm-test-probe--source-on-path (name)
  "Return the source file of the library NAME, or nil."
  (locate-file (concat name ".el") load-path))

(defun llm-test-probe--requirements-of (name)
  "Return the list in the header `Package-Requires' of the library NAME."
  (llm-test-probe--in-file-head
   (llm-test-probe--source-on-path name)
   (lambda ()
     (re-search-forward "^;+[ \t]*Package-Requires[ \t]*:")
     ;; The list may go on in further lines of the comment.
     (save-excursion (while (re-search-forward "^;+" nil t) (replace-match "")))
     (append (read (current-buffer)) nil))))

(defun llm-test-probe--installed-version (package)
  "Return the version of PACKAGE that this Emacs would load, if that is known."
  (let* ((library (locate-library (symbol-name package)))
         (beside (lambda (suffix) (format "%s%s%s" (file-name-directory library) package suffix)))
         (search (lambda (pattern) (re-search-forward pattern) (match-string 1)))
         (built-in (cdr (assq package (bound-and-true-p package--builtin-versions)))))
    (cond ((eq package 'emacs) emacs-version)
          ((not library) nil)
          ((string-prefix-p (file-name-directory (symbol-file 'when)) library)
           (and built-in (mapconcat #'number-to-string built-in ".")))
          ((llm-test-probe--in-file-head
            (funcall beside "-pkg.el")
            (lambda () (funcall search "(define-package[ \n]+\"[^\"]*\"[ \n]+\"\\([^\"]+\\)"))))
          ((llm-test-probe--in-file-head
            (funcall beside ".el")
            (lambda () (funcall search "^;+ *\\(?:Package-\\)?Version *: *\\([0-9][^ \n]*\\)")))))))

(defun llm-test-probe--shortfall (package wanted)
  "Return words for how PACKAGE falls short of the version WANTED, or nil."
  (let ((found (llm-test-probe--installed-version package)))
    (cond ((and found (ignore-errors (version< found wanted)))
           (if (eq package 'emacs)
               (format "this is %s." found)
             (format "the load path has %s. Upgrade it, or add a newer one with -L FOLDER." found)))
          ((not (or (featurep package) (locate-library (symbol-name package))))
           "it is not on the load path. Install it, or add its folder with -L FOLDER."))))

(defun llm-test-probe--unmet-requirements (libraries wanted)
  "Return a vector with a sentence for each unmet requirement of LIBRARIES.
Those are the project's.  One counts if it has been loaded, if it is among the
names WANTED, or if one of those is named after it."
  (let (packages sentences)
    (dolist (name libraries (vconcat (nreverse sentences)))
      (when (or (featurep (intern name))
                (memq t (mapcar (lambda (other)
                                  (string-prefix-p (concat name "-") (concat other "-")))
                                wanted)))
        (dolist (requirement (llm-test-probe--requirements-of name))
          (let* ((package (or (car-safe requirement) requirement))
                 (version (car-safe (cdr-safe requirement)))
                 (shortfall (and (symbolp package) (not (memq package packages))
                                 (not (member (symbol-name package) libraries))
                                 (llm-test-probe--shortfall package version))))
            (when shortfall
              (push package packages)
              (push (format "The Package-Requires of %s.el has %s%s, but %s" name package
                            (if version (format " %s" version) "") shortfall)
                    sentences))))))))

(provide 'llm-test-probe-requirements)
;;; llm-test-probe-requirements.el ends here
