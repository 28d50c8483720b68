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

(defvar llm-test-probe--project nil
  "The project's top folder, with a final slash.")

(defvar llm-test-probe--project-libraries nil
  "The names of the project's libraries.")

(defvar llm-test-probe--foreign-copies nil
  "The files outside the project that one of its libraries has been loaded from.
The module stops the test if one of them differs from the project's.")

(defun llm-test-probe--in-project-p (file)
  "Return non-nil if FILE is in the project, and not in a hidden folder there."
  (let ((top llm-test-probe--project))
    (and file (string-prefix-p top (concat file "/"))
         (not (string-search "/." file (1- (length top)))))))

(defun llm-test-probe--put-project-first ()
  "Move the project's folders before those that a set-up has put on `load-path'."
  (let (inside outside)
    (dolist (folder load-path)
      (if (llm-test-probe--in-project-p folder) (push folder inside) (push folder outside)))
    (setq load-path (nconc (nreverse inside) (nreverse outside)))))

(defun llm-test-probe--note-copy (file)
  "Note FILE, which has been loaded, if it stands for a library of the project."
  (let ((name (file-name-base (if (string-suffix-p ".gz" file) (substring file 0 -3) file))))
    (when (and (member name llm-test-probe--project-libraries)
               (not (llm-test-probe--in-project-p file))
               ;; A file of that name may also be a part of something else, as semantic/util is.
               (or (member (cons 'provide (intern name)) (assoc file load-history))
                   (member (directory-file-name (file-name-directory file)) load-path)))
      (push file llm-test-probe--foreign-copies))))

(defun llm-test-probe--take-foreign-copies ()
  "Return a vector of the copies that have been noted since the last call."
  (prog1 (vconcat llm-test-probe--foreign-copies)
    (setq llm-test-probe--foreign-copies nil)))

(defun llm-test-probe--require (probe-name)
  "Load the library PROBE-NAME, from the project even if Emacs has preloaded it."
  (let ((probe-feature (intern probe-name)))
    (if (and (featurep probe-feature) (member probe-name llm-test-probe--project-libraries)
             (not (llm-test-probe--in-project-p (symbol-file probe-feature 'provide))))
        (load probe-name nil t)
      (require probe-feature))))

(defun llm-test-probe--set-up-part (probe-name probe-function)
  "Call PROBE-FUNCTION.
Say of an error that it came in PROBE-NAME, and in which file."
  (condition-case problem
      (funcall probe-function)
    (error
     (let ((file (plist-get (llm-test-probe--find-signal problem) :file)))
       (throw 'llm-test-probe--answer
              (llm-test-probe--error-reply
               problem (format "%s%s: " probe-name
                               (if file (concat ", while loading " file) ""))))))))

(defun llm-test-probe--set-up-code (probe-origin probe-code)
  "Evaluate the forms in PROBE-CODE, which came from PROBE-ORIGIN."
  (dolist (probe-form (llm-test-probe--set-up-part
                       probe-origin (lambda () (llm-test-probe--read probe-code))))
    (llm-test-probe--set-up-part
     (format "%s, in the form %s" probe-origin
             (let ((print-length 3) (print-level 2) (print-escape-newlines t))
               (prin1-to-string probe-form)))
     (lambda () (eval probe-form t)))
    (llm-test-probe--put-project-first)))

(defun llm-test-probe--carry-out (probe-part)
  "Carry out PROBE-PART of a test's set-up."
  (let ((probe-feature (plist-get probe-part :feature)))
    (cond
     (probe-feature
      (llm-test-probe--set-up-part (concat "requires, for " probe-feature)
                                   (lambda () (llm-test-probe--require probe-feature))))
     ((plist-get probe-part :function)
      (let ((probe-function (intern (plist-get probe-part :function))))
        (autoload probe-function (plist-get probe-part :library))
        (llm-test-probe--set-up-part
         "the probe" (lambda () (funcall probe-function (plist-get probe-part :argument))))))
     ((plist-get probe-part :libraries)
      (mapc (lambda (probe-name)
              (llm-test-probe--set-up-part (concat "autoloads, for " probe-name)
                                           (lambda () (llm-test-probe--autoload probe-name))))
            (plist-get probe-part :libraries)))
     (t (llm-test-probe--set-up-code (plist-get probe-part :origin)
                                     (plist-get probe-part :code))))))

(defun llm-test-probe--as-init-file (probe-parts)
  "Carry out a set-up's PROBE-PARTS, then the hooks that follow an init file."
  ;; The functions that these hooks had have run already.
  (setq after-init-hook nil emacs-startup-hook nil)
  (let ((after-init-time nil))
    (mapc #'llm-test-probe--carry-out probe-parts))
  (dolist (probe-hook '(after-init-hook emacs-startup-hook))
    (llm-test-probe--set-up-part (symbol-name probe-hook) (lambda () (run-hooks probe-hook)))))

(defun llm-test-probe--set-up (probe-request)
  "Set the child up as PROBE-REQUEST asks."
  (setq llm-test-probe--project (file-name-as-directory (plist-get probe-request :project))
        llm-test-probe--project-libraries (append (plist-get probe-request :libraries) nil)
        load-path (append (plist-get probe-request :load-path-front)
                          load-path
                          (plist-get probe-request :load-path-back)
                          nil))
  (add-hook 'after-load-functions #'llm-test-probe--note-copy)
  ;; Each file puts its package first on the load path, where the project must be.
  (let ((load-path load-path))
    (mapc (lambda (probe-file) (ignore-errors (load probe-file nil t t)))
          (plist-get probe-request :package-autoloads)))
  (if (memq 'daemon llm-test-probe--traits)
      (llm-test-probe--as-init-file (plist-get probe-request :parts))
    (mapc #'llm-test-probe--carry-out (plist-get probe-request :parts)))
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

(defun llm-test-probe--run-kill-hooks (_request)
  "Run `kill-emacs-hook'.  As when Emacs quits, an error stops only its function."
  ;; That would close the clients' frames, before the probe could report.
  (remove-hook 'kill-emacs-hook 'server-force-stop)
  (run-hook-wrapped 'kill-emacs-hook
                    (lambda (probe-function)
                      (condition-case problem
                          (funcall probe-function)
                        (error (llm-test-probe--note-shown-error problem "kill-emacs-hook: ")))
                      nil)))

(provide 'llm-test-probe-set-up)
;;; llm-test-probe-set-up.el ends here
