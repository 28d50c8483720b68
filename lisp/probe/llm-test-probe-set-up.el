;;; llm-test-probe-set-up.el --- Set the child up  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; Runs in the child.  Loads a test's libraries and evaluates its `init', and
;; sees to it that the project's libraries are taken from the project.

;;; Code:

(require 'llm-test-probe-errors "probe/llm-test-probe-errors")
(require 'llm-test-probe-eval "probe/llm-test-probe-eval")
(require 'llm-test-probe-frames "probe/llm-test-probe-frames")

(autoload 'llm-test-probe--autoload "probe/llm-test-probe-autoloads")
(autoload 'llm-test-probe--unmet-requirements "probe/llm-test-probe-requirements")

(defconst llm-test-probe--compiled-folder (car load-path)
  "The folder with the compiled probe.
It stays first on `load-path', which may also have that of the probe's source.")

(defvar llm-test-probe--project-libraries nil
  "The names of the project's libraries.")

(defvar llm-test-probe--library-files nil
  "The files that the project's libraries were loaded from since the last report.
The module stops the test if one is a copy that differs from the project's.")

(defun llm-test-probe--put-project-first ()
  "Move the project's folders before those that a set-up has put on `load-path'."
  (let (inside outside)
    (dolist (folder load-path)
      (cond ((equal folder llm-test-probe--compiled-folder))
            ((llm-test-probe--in-project-p folder) (push folder inside))
            (t (push folder outside))))
    (setq load-path `(,llm-test-probe--compiled-folder ,@(nreverse inside) ,@(nreverse outside)))))

(defun llm-test-probe--note-library (file)
  "Note FILE, which has been loaded, if it stands for a library of the project."
  (let ((name (file-name-base (if (string-suffix-p ".gz" file) (substring file 0 -3) file))))
    (when (and (member name llm-test-probe--project-libraries)
               ;; A file of that name may also be a part of something else, as semantic/util is.
               (or (member (cons 'provide (intern name)) (assoc file load-history))
                   (member (directory-file-name (file-name-directory file)) load-path)))
      (push file llm-test-probe--library-files))))

(defun llm-test-probe--take-library-files ()
  "Return a vector of the files that have been noted since the last call."
  (prog1 (vconcat llm-test-probe--library-files)
    (setq llm-test-probe--library-files nil)))

(defun llm-test-probe--require (name)
  "Load the library NAME, from the project even if Emacs has preloaded it."
  (let ((feature (intern name)))
    (if (and (featurep feature) (member name llm-test-probe--project-libraries)
             (not (llm-test-probe--in-project-p (symbol-file feature 'provide))))
        (load name nil t)
      (require feature))))

(defvar llm-test-probe--unfinished-sources nil
  "The source files whose loading an error of the set-up has ended.")

(defun llm-test-probe--set-up-part (name function)
  "Call FUNCTION.
Say of an error that it came in NAME, and at which form of a file."
  (condition-case problem
      (funcall function)
    (error
     (setq llm-test-probe--unfinished-sources
           (mapcar #'car (plist-get (llm-test-probe--find-signal problem) :loading)))
     (throw 'llm-test-probe--answer (llm-test-probe--error-reply problem (concat name ": "))))))

(defun llm-test-probe--check-requirements (request)
  "Return a vector with a sentence for each requirement that REQUEST has not met.
Return nil unless it is a set-up that asks for that."
  (when (and (plist-get request :checks-requirements) llm-test-probe--project-libraries)
    (let ((named (mapcan (lambda (part) (append (plist-get part :libraries)
                                                (list (plist-get part :feature))))
                         (plist-get request :parts)))
          (unfinished (mapcar #'file-name-base llm-test-probe--unfinished-sources))
          signal-hook-function)
      (llm-test-probe--unmet-requirements llm-test-probe--project-libraries
                                          (delq nil (append named unfinished))))))

(defun llm-test-probe--set-up-code (origin code)
  "Evaluate the forms in CODE, which came from ORIGIN."
  (dolist (form (llm-test-probe--set-up-part
                 origin (lambda () (llm-test-probe--read code))))
    (llm-test-probe--set-up-part
     (format "%s, in the form %s" origin
             (let ((print-length 3) (print-level 2) (print-escape-newlines t))
               (prin1-to-string form)))
     (lambda () (eval form t)))
    (llm-test-probe--put-project-first)))

(defun llm-test-probe--carry-out (part)
  "Carry out PART of a test's set-up."
  (let ((feature (plist-get part :feature)))
    (cond
     (feature
      (llm-test-probe--set-up-part (concat "requires, for " feature)
                                   (lambda () (llm-test-probe--require feature))))
     ((plist-get part :function)
      (let ((function (intern (plist-get part :function))))
        (autoload function (plist-get part :library))
        (llm-test-probe--set-up-part
         "the probe" (lambda () (funcall function (plist-get part :argument))))))
     ((plist-get part :libraries)
      (mapc (lambda (name)
              (llm-test-probe--set-up-part (concat "autoloads, for " name)
                                           (lambda () (llm-test-probe--autoload name))))
            (plist-get part :libraries)))
     (t (llm-test-probe--set-up-code (plist-get part :origin)
                                     (plist-get part :code))))))

(defun llm-test-probe--as-init-file (parts)
  "Carry out a set-up's PARTS, then the hooks that follow an init file."
  ;; The functions that these hooks had have run already.
  (setq after-init-hook nil emacs-startup-hook nil)
  (let ((after-init-time nil))
    (mapc #'llm-test-probe--carry-out parts))
  (dolist (hook '(after-init-hook emacs-startup-hook))
    (llm-test-probe--set-up-part (symbol-name hook) (lambda () (run-hooks hook)))))

(defun llm-test-probe--set-up (request)
  "Set the child up as REQUEST asks."
  (setq llm-test-probe--project (file-name-as-directory (plist-get request :project))
        llm-test-probe--project-libraries (append (plist-get request :libraries) nil)
        load-path (append (list llm-test-probe--compiled-folder)
                          (plist-get request :load-path-front)
                          (remove llm-test-probe--compiled-folder load-path)
                          (plist-get request :load-path-back)
                          nil))
  (add-hook 'after-load-functions #'llm-test-probe--note-library)
  ;; Each file puts its package first on the load path, where the project must be.
  (let ((load-path load-path))
    (mapc (lambda (file) (ignore-errors (load file nil t t)))
          (plist-get request :package-autoloads)))
  (if (memq 'daemon llm-test-probe--traits)
      (llm-test-probe--as-init-file (plist-get request :parts))
    (mapc #'llm-test-probe--carry-out (plist-get request :parts)))
  ;; A user who has the package compiled never sees these.
  (when (string-match-p "\\.el: Warning: " (or (current-message) ""))
    (message nil))
  (set-buffer (window-buffer))
  ;; As the command loop does when it starts.
  (run-hooks 'post-command-hook))

(defun llm-test-probe--lexical-binding-warning-p (type &rest _)
  "Return non-nil if TYPE is that of a warning of no `lexical-binding' cookie.
Emacs 31 opens a window for it when it loads such a source file.  A user who
has the package compiled never sees that."
  (and (eq (car-safe type) 'files) (eq (car-safe (cdr type)) 'missing-lexbind-cookie)))

(defun llm-test-probe--environment ()
  "Return the module's plist of the child's version, time zone and locale."
  (let ((locales (mapcar #'getenv '("LC_ALL" "LC_MESSAGES" "LANG" "LC_CTYPE"))))
    (list :emacs emacs-version
          ;; On a fixed day, since summer time is no other zone.
          :zone (format-time-string "%Z %z" 1579089600)
          :locale (or (car (delq nil (delete "" locales))) "C"))))

(defun llm-test-probe--machine-names ()
  "Return a vector of the names of the user, of that one's group, and of the host."
  (let ((names (list (user-login-name (user-uid)) (user-full-name (user-uid))
                     (group-name (group-gid))
                     (system-name) (car (split-string (system-name) "\\.")))))
    (vconcat (delq nil (delete-dups names)))))

(defun llm-test-probe--run-kill-hooks (_request)
  "Run `kill-emacs-hook'.  As when Emacs quits, an error stops only its function."
  ;; That would close the clients' frames, before the probe could report.
  (remove-hook 'kill-emacs-hook 'server-force-stop)
  (run-hook-wrapped 'kill-emacs-hook
                    (lambda (function)
                      (condition-case problem
                          (funcall function)
                        (error (llm-test-probe--note-shown-error problem "kill-emacs-hook: ")))
                      nil)))

(provide 'llm-test-probe-set-up)
;;; llm-test-probe-set-up.el ends here
