;;; llm-test-probe-autoloads.el --- Autoloads in the child  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; Runs in the child, and is loaded for a test with `autoloads'.  Another Emacs
;; collects a library's cookies as an install does, because the code for that
;; would load libraries here that the package may have forgotten to require.

;;; Code:

(require 'llm-test-probe-set-up "probe/llm-test-probe-set-up")

(defconst llm-test-probe--collect-cookies
  '(let ((file (expand-file-name "collected")))
     (if (fboundp 'loaddefs-generate)
         (loaddefs-generate default-directory file)
       (make-directory-autoloads default-directory file)))
  "A form that collects the cookies of the current folder in its file `collected'.")

(defun llm-test-probe--load-cookies (source)
  "Evaluate the autoload cookies of the file SOURCE."
  (let ((folder (file-name-as-directory (make-temp-file "autoloads" t))))
    (copy-file source folder)
    (with-temp-buffer
      (let ((default-directory folder))
        (unless (eq 0 (call-process (expand-file-name invocation-name invocation-directory)
                                    nil t nil "-Q" "--batch" "-L" (file-name-directory source)
                                    "--eval" (prin1-to-string llm-test-probe--collect-cookies)))
          (error "The cookies of %s cannot be collected: %s" source (buffer-string)))))
    (let* ((code (with-temp-buffer
                   (insert-file-contents (concat folder "collected"))
                   (buffer-string)))
           ;; A cookie may look for files beside the one that an install writes.
           (load-file-name (expand-file-name "autoloads.el" (file-name-directory source)))
           (load-true-file-name load-file-name))
      (delete-directory folder t)
      (dolist (form (llm-test-probe--read code))
        (eval form t)))))

(defun llm-test-probe--source-beside (file)
  "Return the source of the Lisp FILE, if it is one or has one beside it."
  (let ((source (if (string-suffix-p ".elc" file) (substring file 0 -1) file)))
    (cond ((file-exists-p source) source)
          ((file-exists-p (concat source ".gz")) (concat source ".gz")))))

(defun llm-test-probe--autoload (name)
  "Load the cookies of the library NAME."
  (let ((found (or (locate-library name)
                   (error "There is no library %s on the load path" name))))
    (llm-test-probe--load-cookies
     (or (llm-test-probe--source-beside found)
         (error "%s has no source beside it, to take cookies from" found)))))

(provide 'llm-test-probe-autoloads)
;;; llm-test-probe-autoloads.el ends here
