;;; llm-test-probe-loading.el --- Load from source, or compiled  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; Runs in the child, and is loaded for a test with `loading'.  Compiled files
;; lie in a mirror of the project, whose other entries are links, so that a
;; library finds its data beside itself.

;;; Code:

(require 'llm-test-probe-autoloads "probe/llm-test-probe-autoloads")
(require 'llm-test-probe-counters "probe/llm-test-probe-counters")
(require 'llm-test-probe-stand-ins "probe/llm-test-probe-stand-ins")

(defvar llm-test-probe--folder)

(defun llm-test-probe--source-folders (sources)
  "Return the names of the folders of SOURCES, and last that of the project's top."
  (append (delete-dups (delq nil (mapcar #'file-name-directory sources))) '("")))

(defun llm-test-probe--link-into (mirror top name)
  "Link into MIRROR what is below TOP as NAME, unless it is there or is compiled."
  (when (and (file-exists-p (concat top name))
             (not (file-exists-p (concat mirror name)))
             (not (string-suffix-p ".elc" name)))
    (make-symbolic-link (concat top name) (concat mirror name))))

(defun llm-test-probe--fill-mirror (mirror top sources)
  "Link into MIRROR all that it lacks of the folders below TOP that have SOURCES."
  (dolist (folder (llm-test-probe--source-folders sources))
    (make-directory (concat mirror folder) t)
    ;; A folder may be gone, and the user's home cannot be listed.
    (dolist (name (ignore-error file-error (directory-files (concat top folder) nil "\\`[^.]")))
      (llm-test-probe--link-into mirror top (concat folder name))))
  (dolist (name sources)
    (llm-test-probe--link-into mirror top name)))

;;;; Compiling

(defun llm-test-probe--form-to-compile (folders files autoloads)
  "Return a form that compiles FILES in FOLDERS, as package.el does.
AUTOLOADS lists those of the packages that are installed."
  `(progn
     (setq load-path ',load-path gc-cons-threshold 100000000)
     ;; A text may have counters, also in its macros.  Emacs 30 would compile
     ;; away the calls of an alias of `ignore'.
     (defalias 'llm-test-probe--reach (lambda (_place)))
     (dolist (file ',autoloads)
       (ignore-errors (load file nil t t)))
     (setq load-path (append ',folders load-path))
     (dolist (default-directory ',folders)
       (ignore-errors ,llm-test-probe--collect-cookies
                      (load (expand-file-name "collected") nil t t)))
     (dolist (file ',files)
       (ignore-errors (byte-compile-file file)))))

(defun llm-test-probe--compile-project (arguments)
  "Compile the :sources of the plist ARGUMENTS, which are below its :top.
Another Emacs does that, in which nothing of the package has been loaded.  The
files go to a hidden folder in the home, which is named after the :mirror."
  (let* ((mirror (expand-file-name (format "~/.%s/" (plist-get arguments :mirror))))
         (texts (expand-file-name (format "to-compile/%s/" (plist-get arguments :mirror))
                                  llm-test-probe--folder))
         (sources (append (plist-get arguments :sources) nil))
         (in-mirror (lambda (names) (mapcar (lambda (name) (concat mirror name)) names)))
         (form (llm-test-probe--form-to-compile
                (funcall in-mirror (llm-test-probe--source-folders sources))
                (funcall in-mirror sources) (append (plist-get arguments :autoloads) nil)))
         (default-directory "~/")
         print-length print-level)
    (dolist (name sources)
      (when (file-exists-p (concat texts name ".text"))
        (make-directory (file-name-directory (concat mirror name)) t)
        (copy-file (concat texts name ".text") (concat mirror name))))
    (llm-test-probe--fill-mirror mirror (plist-get arguments :top) sources)
    (with-temp-buffer
      (unless (eq 0 (call-process (expand-file-name invocation-name invocation-directory)
                                  nil t nil "-Q" "--batch" "--eval" (prin1-to-string form)))
        (error "The package cannot be compiled: %s"
               (buffer-substring (max (point-min) (- (point-max) 500)) (point-max)))))))

;;;; Loading

(defun llm-test-probe--load-from-mirror (source mirrored quietly)
  "Load the library with the file SOURCE, whose name in the mirror is MIRRORED.
The mirror may have it compiled, or have another text for it.  QUIETLY is as for
`load'."
  (let ((compiled (concat mirrored "c"))
        (text (concat mirrored ".text")))
    (cond ((file-exists-p compiled)
           (load compiled nil quietly t)
           ;; Backtraces, and Emacs's help, then lead to the project.
           (setcar (assoc compiled load-history) source)
           t)
          ((file-exists-p text) (llm-test-probe--load-with-text source text quietly))
          (t (load-with-code-conversion source source nil quietly)))))

(defun llm-test-probe--choose-loading (arguments)
  "Load the :sources of the plist ARGUMENTS from its :mirror, or else as they are."
  (let ((sources (append (plist-get arguments :sources) nil))
        (top (plist-get arguments :top))
        (mirror (file-name-as-directory
                 (expand-file-name (plist-get arguments :mirror) llm-test-probe--folder))))
    (when (file-directory-p mirror)
      (llm-test-probe--fill-mirror mirror top sources))
    (dolist (name sources)
      ;; An earlier revision may have a library that has gone since.
      (unless (file-exists-p (concat top name))
        (add-to-list 'load-path (directory-file-name (file-name-directory (concat mirror name))) t))
      (dolist (folder (delete-dups (list top (file-truename top))))
        (llm-test-probe--load-in-place-of
         (concat folder (file-name-sans-extension name))
         (apply-partially #'llm-test-probe--load-from-mirror
                          (concat top name) (concat mirror name)))))))

(provide 'llm-test-probe-loading)
;;; llm-test-probe-loading.el ends here
