;;; llm-test-probe-set-up.el --- Set the child up  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; Runs in the child.  Loads a test's libraries and evaluates its `init', and
;; tells the module which copy of each library it has found.

;;; Code:

(require 'llm-test-probe-errors "probe/llm-test-probe-errors")
(require 'llm-test-probe-eval "probe/llm-test-probe-eval")
(require 'llm-test-probe-frames "probe/llm-test-probe-frames")

(autoload 'llm-test-probe--autoload "probe/llm-test-probe-autoloads")

(defvar llm-test-probe--source-folders nil
  "The folders in which the project may keep its libraries.")

(defvar llm-test-probe--libraries nil
  "A vector of the name and the file of each library that the test has named.
The module refuses a file that is another copy than the project's.")

(defun llm-test-probe--project-source (name)
  "Return the project's source file of the library NAME, or nil."
  (locate-file (concat name ".el") llm-test-probe--source-folders))

(defun llm-test-probe--note-library (name file)
  "Note that the library NAME has been taken from FILE, if that is non-nil."
  (when file
    (setq llm-test-probe--libraries (vconcat llm-test-probe--libraries `([,name ,file])))))

(defun llm-test-probe--source-beside (file)
  "Return the source of the Lisp FILE, if it is one or has one beside it."
  (let ((source (if (string-suffix-p ".elc" file) (substring file 0 -1) file)))
    (cond ((file-exists-p source) source)
          ((file-exists-p (concat source ".gz")) (concat source ".gz")))))

(defun llm-test-probe--prefer-sources (project)
  "Put a source file of PROJECT before a compiled one that it left behind there."
  (dolist (folder load-path)
    (when (and folder (string-prefix-p project (concat folder "/"))
               (file-accessible-directory-p folder))
      (dolist (compiled (directory-files folder t "\\.elc\\'" t))
        (let ((source (and (not (llm-test-probe--source-beside compiled))
                           (llm-test-probe--project-source (file-name-base compiled)))))
          (when source
            (push (directory-file-name (file-name-directory source)) load-path)))))))

(defun llm-test-probe--require (probe-name)
  "Load the library PROBE-NAME.
Take it from the project if only an orphaned .elc is found."
  (let* ((probe-feature (intern probe-name))
         (probe-own (llm-test-probe--project-source probe-name))
         (probe-found (and probe-own (locate-library probe-name))))
    (require probe-feature
             (and probe-found (not (llm-test-probe--source-beside probe-found)) probe-own))
    (llm-test-probe--note-library probe-name (and probe-own (symbol-file probe-feature 'provide)))))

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
     (lambda () (eval probe-form t)))))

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
  (let ((probe-projects (mapcar #'file-name-as-directory (plist-get probe-request :projects))))
    (setq llm-test-probe--source-folders (append (plist-get probe-request :source-folders) nil)
          load-path (append (plist-get probe-request :load-path-front)
                            load-path
                            (plist-get probe-request :load-path-back)
                            nil))
    ;; Each file puts its package first on the load path, where the project must be.
    (let ((load-path load-path))
      (mapc (lambda (probe-file) (ignore-errors (load probe-file nil t t)))
            (plist-get probe-request :package-autoloads)))
    (mapc #'llm-test-probe--prefer-sources probe-projects)
    (if (memq 'daemon llm-test-probe--traits)
        (llm-test-probe--as-init-file (plist-get probe-request :parts))
      (mapc #'llm-test-probe--carry-out (plist-get probe-request :parts))))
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
