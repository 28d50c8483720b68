;;; llm-test-probe-cache.el --- Compile the probe once  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; A child always runs the probe compiled, by its own version of Emacs.  That
;; shortens every test, and no variable of a package can capture one of the
;; probe's.  The result is kept beside the module, where no confined child can write.

;;; Code:

(require 'llm-test-loader)

(defconst llm-test--probe-bundle "probe/llm-test-probe-bundle.elc"
  "The file that has all the libraries which the probe needs at its start.")

(defconst llm-test--compile-probe
  `(progn
     (setq byte-compile-dynamic-docstrings nil
           gc-cons-threshold most-positive-fixnum
           coding-system-for-write 'binary)
     (push default-directory load-path)
     (load "probe/llm-test-probe")
     ;; One file spares the child a search for each.  Each follows those that it requires.
     (let ((at-start (reverse (mapcar #'car load-history))))
       (dolist (file (directory-files "probe" t "\\.el\\'"))
         (unless (byte-compile-file file)
           (kill-emacs 1)))
       (with-temp-file ,llm-test--probe-bundle
         (set-buffer-multibyte nil)
         (dolist (file at-start)
           (when (and file (string-prefix-p (expand-file-name "probe/") file))
             (insert-file-contents-literally (concat file "c"))
             (goto-char (point-max)))))))
  "A form that compiles the copy of the probe in the current folder.")

(defun llm-test--print (form)
  "Return FORM as text that reads back, whatever the printer's settings are."
  (let ((print-length nil) (print-level nil) (print-circle t) (print-gensym t)
        (print-escape-newlines nil) (float-output-format nil))
    (prin1-to-string form)))

(defvar llm-test--temporary-probe-cache nil
  "The cache of this Emacs alone, if it cannot write beside the module.")

(defun llm-test--writable-probe-cache (usual)
  "Return the folder USUAL if it can be written, or else a temporary one."
  (cond ((and (ignore-error file-error (make-directory usual t) t) (file-writable-p usual)) usual)
        (llm-test--temporary-probe-cache)
        (t (let ((folder (make-temp-file "llm-test-probe" t)))
             (add-hook 'kill-emacs-hook (lambda () (delete-directory folder t)))
             (setq llm-test--temporary-probe-cache folder)))))

(defun llm-test--fill-probe-folder (folder program sources)
  "Make FOLDER, with the probe's SOURCES as the Emacs PROGRAM compiles them."
  (let* ((fresh (make-temp-file (concat (file-name-directory folder) "new-") t))
         (default-directory (file-name-as-directory fresh)))
    (unwind-protect
        (with-temp-buffer
          (make-directory "probe")
          (dolist (source sources)
            (copy-file source "probe/"))
          (unless (eq 0 (call-process program nil t nil "-Q" "--batch" "--eval"
                                      (llm-test--print llm-test--compile-probe)))
            (user-error "%s cannot compile llm-test's probe: %s" program (buffer-string)))
          ;; Other users may share the installation.  Another Emacs may have been quicker.
          (set-file-modes fresh (default-file-modes))
          (ignore-error file-error (rename-file fresh folder)))
      (delete-directory fresh t))))

(defun llm-test--probe-folder (program version)
  "Return the folder that has `probe', compiled for the Emacs PROGRAM of VERSION.
Compile it if its source has changed.  This Emacs does that for a program which
tells no version."
  (let* ((sources (directory-files (expand-file-name "probe" (llm-test--source-directory))
                                   t "\\`[^.#].*\\.el\\'"))
         (stamp (lambda (file)
                  (let ((attributes (file-attributes file)))
                    (format "%s %s" (file-attribute-size attributes)
                            (float-time (file-attribute-modification-time attributes))))))
         (prefix (concat (or version emacs-version) "-"))
         (name (concat prefix (md5 (mapconcat stamp sources " "))))
         (usual (expand-file-name ".probe-cache" llm-test--directory))
         (cache (if (file-directory-p (expand-file-name name usual))
                    usual
                  (llm-test--writable-probe-cache usual)))
         (folder (expand-file-name name cache)))
    (unless (file-directory-p folder)
      (dolist (stale (directory-files cache t (concat "\\`" (regexp-quote prefix))))
        (unless (equal stale folder)
          (ignore-error file-error (delete-directory stale t))))
      (llm-test--fill-probe-folder
       folder (if version program (expand-file-name invocation-name invocation-directory)) sources))
    folder))

(provide 'llm-test-probe-cache)
;;; llm-test-probe-cache.el ends here
