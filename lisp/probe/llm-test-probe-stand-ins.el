;;; llm-test-probe-stand-ins.el --- Load another file  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; Runs in the child, for `loading' and for mutation.  The load path stays as it
;; is, and a handler loads something else when Emacs has found a library's file.

;;; Code:

(defvar llm-test-probe--stand-ins nil
  "An alist of libraries, by file name without suffix, each with its loader.")

(defun llm-test-probe--handle-stand-in (operation file &rest arguments)
  "Do OPERATION on FILE with ARGUMENTS.
This is the handler of a library's files.  `load' asks a handler only if that
also answers `file-exists-p'."
  (if (eq operation 'load)
      (funcall (cdr (assoc (file-name-sans-extension file) llm-test-probe--stand-ins))
               (nth 1 arguments))
    (let ((inhibit-file-name-handlers '(llm-test-probe--handle-stand-in))
          (inhibit-file-name-operation operation))
      (file-exists-p file))))

;; For a file that it has found on the load path, `load' asks for the handler of t.
(put 'llm-test-probe--handle-stand-in 'operations '(load file-exists-p t))

(defun llm-test-probe--load-in-place-of (library loader)
  "Call LOADER from now on, in place of loading a file of LIBRARY.
LIBRARY is an absolute name without a suffix.  LOADER gets whether to be quiet."
  (push (cons library loader) llm-test-probe--stand-ins)
  (let ((names (mapconcat (lambda (entry) (regexp-quote (car entry)))
                          llm-test-probe--stand-ins "\\|")))
    (setq file-name-handler-alist
          (cons (cons (concat "\\`\\(?:" names "\\)\\.elc?\\'") #'llm-test-probe--handle-stand-in)
                (rassq-delete-all #'llm-test-probe--handle-stand-in file-name-handler-alist)))))

(defun llm-test-probe--load-with-text (source copy quietly)
  "Load the file SOURCE with the text of the file COPY.  QUIETLY is as for `load'."
  (let* ((usual-functions after-insert-file-functions)
         (after-insert-file-functions
          (list (lambda (_count)
                  (setq after-insert-file-functions usual-functions)
                  (erase-buffer)
                  (let ((coding-system-for-read 'utf-8-unix))
                    (cadr (insert-file-contents copy)))))))
    (load-with-code-conversion source source nil quietly)))

(provide 'llm-test-probe-stand-ins)
;;; llm-test-probe-stand-ins.el ends here
