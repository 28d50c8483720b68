;;; llm-test-probe-loading.el --- Load from source, or compiled  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; Runs in the child, and is loaded for a test with `loading'.  Compiled files
;; lie in a mirror of the project, whose other entries are links, so that a
;; library finds its data beside itself.

;;; Code:

(require 'llm-test-probe-autoloads "probe/llm-test-probe-autoloads")
(require 'llm-test-probe-stand-ins "probe/llm-test-probe-stand-ins")

(defvar llm-test-probe--folder)

(defun llm-test-probe--source-folders (sources)
  "Return the names of the folders of SOURCES, and last that of the project's top."
  (append (delete-dups (delq nil (mapcar #'file-name-directory sources))) '("")))

(defun llm-test-probe--fill-mirror (mirror sources)
  "Link into MIRROR all that it lacks of the project's folders that have SOURCES."
  (dolist (folder (llm-test-probe--source-folders sources))
    (make-directory (concat mirror folder) t)
    (dolist (name (directory-files (concat llm-test-probe--project folder) nil "\\`[^.]"))
      (unless (or (string-suffix-p ".elc" name) (file-exists-p (concat mirror folder name)))
        (make-symbolic-link (concat llm-test-probe--project folder name)
                            (concat mirror folder name))))))

;;;; Compiling

(defun llm-test-probe--form-to-compile (folders files autoloads)
  "Return a form that compiles FILES in FOLDERS, as package.el does.
AUTOLOADS lists those of the packages that are installed."
  `(progn
     (setq load-path ',load-path gc-cons-threshold 100000000)
     (dolist (file ',autoloads)
       (ignore-errors (load file nil t t)))
     (setq load-path (append ',folders load-path))
     (dolist (default-directory ',folders)
       (ignore-errors ,llm-test-probe--collect-cookies
                      (load (expand-file-name "collected") nil t t)))
     (dolist (file ',files)
       (ignore-errors (byte-compile-file file)))))

(defun llm-test-probe--compile-project (arguments)
  "Compile the :sources of the plist ARGUMENTS into its folder :mirror.
Another Emacs does that, in which nothing of the package has been loaded."
  (let* ((mirror (file-name-as-directory (expand-file-name (plist-get arguments :mirror))))
         (sources (append (plist-get arguments :sources) nil))
         (in-mirror (lambda (names) (mapcar (lambda (name) (concat mirror name)) names)))
         (form (llm-test-probe--form-to-compile
                (funcall in-mirror (llm-test-probe--source-folders sources))
                (funcall in-mirror sources) (append (plist-get arguments :autoloads) nil)))
         (default-directory "~/")
         print-length print-level)
    (llm-test-probe--fill-mirror mirror sources)
    (with-temp-buffer
      (unless (eq 0 (call-process (expand-file-name invocation-name invocation-directory)
                                  nil t nil "-Q" "--batch" "--eval" (prin1-to-string form)))
        (error "The package cannot be compiled: %s"
               (buffer-substring (max (point-min) (- (point-max) 500)) (point-max)))))))

;;;; Loading

(defun llm-test-probe--load-library (name mirror quietly)
  "Load the library whose source has NAME in the project.
Take it from the folder MIRROR if that has it compiled.  QUIETLY is as for
`load'."
  (let ((source (concat llm-test-probe--project name))
        (compiled (and mirror (concat mirror name "c"))))
    (if (not (and compiled (file-exists-p compiled)))
        (load-with-code-conversion source source nil quietly)
      (load compiled nil quietly t)
      ;; Backtraces, and Emacs's help, then lead to the project.
      (setcar (assoc compiled load-history) source)
      t)))

(defun llm-test-probe--choose-loading (arguments)
  "Load the :sources of the plist ARGUMENTS from its :mirror, or else as they are."
  (let ((sources (append (plist-get arguments :sources) nil))
        (mirror (and (plist-get arguments :mirror)
                     (file-name-as-directory
                      (expand-file-name (plist-get arguments :mirror) llm-test-probe--folder)))))
    (when mirror
      (llm-test-probe--fill-mirror mirror sources))
    (dolist (name sources)
      (dolist (top (delete-dups (list llm-test-probe--project
                                      (file-truename llm-test-probe--project))))
        (llm-test-probe--load-in-place-of
         (concat top (file-name-sans-extension name))
         (apply-partially #'llm-test-probe--load-library name mirror))))))

(provide 'llm-test-probe-loading)
;;; llm-test-probe-loading.el ends here
