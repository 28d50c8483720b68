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

(defun llm-test-probe--require (name)
  "Load the library NAME, from the project if only an orphaned .elc is found."
  (let* ((feature (intern name))
         (own (llm-test-probe--project-source name))
         (found (and own (locate-library name))))
    (require feature (and found (not (llm-test-probe--source-beside found)) own))
    (llm-test-probe--note-library name (and own (symbol-file feature 'provide)))))

(defun llm-test-probe--set-up-part (name function)
  "Call FUNCTION, and say of an error that it came in NAME, and in which file."
  (condition-case problem
      (funcall function)
    (error
     (let ((file (plist-get (llm-test-probe--find-signal problem) :file)))
       (throw 'llm-test-probe--answer
              (llm-test-probe--error-reply
               problem (format "%s%s: " name (if file (concat ", while loading " file) ""))))))))

(defun llm-test-probe--set-up-code (origin code)
  "Evaluate the forms in CODE, which came from ORIGIN."
  (dolist (form (llm-test-probe--set-up-part origin (lambda () (llm-test-probe--read code))))
    (llm-test-probe--set-up-part
     (format "%s, in the form %s" origin
             (let ((print-length 3) (print-level 2) (print-escape-newlines t))
               (prin1-to-string form)))
     (lambda () (eval form t)))))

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
        (llm-test-probe--set-up-part "the probe"
                                     (lambda () (funcall function (plist-get part :argument))))))
     ((plist-get part :libraries)
      (mapc (lambda (name)
              (llm-test-probe--set-up-part (concat "autoloads, for " name)
                                           (lambda () (llm-test-probe--autoload name))))
            (plist-get part :libraries)))
     (t (llm-test-probe--set-up-code (plist-get part :origin) (plist-get part :code))))))

(defun llm-test-probe--as-init-file (parts)
  "Carry out the PARTS of a set-up, and run the hooks that follow an init file."
  ;; The functions that these hooks had have run already.
  (setq after-init-hook nil emacs-startup-hook nil)
  (let ((after-init-time nil))
    (mapc #'llm-test-probe--carry-out parts))
  (dolist (hook '(after-init-hook emacs-startup-hook))
    (llm-test-probe--set-up-part (symbol-name hook) (lambda () (run-hooks hook)))))

(defun llm-test-probe--set-up (request)
  "Set the child up as REQUEST asks."
  (let ((projects (mapcar #'file-name-as-directory (plist-get request :projects))))
    (setq llm-test-probe--source-folders (append (plist-get request :source-folders) nil)
          load-path (append (plist-get request :load-path-front)
                            load-path
                            (plist-get request :load-path-back)
                            nil))
    ;; Each file puts its package first on the load path, where the project must be.
    (let ((load-path load-path))
      (mapc (lambda (file) (ignore-errors (load file nil t t)))
            (plist-get request :package-autoloads)))
    (mapc #'llm-test-probe--prefer-sources projects)
    (if (memq 'daemon llm-test-probe--traits)
        (llm-test-probe--as-init-file (plist-get request :parts))
      (mapc #'llm-test-probe--carry-out (plist-get request :parts))))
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

(defun llm-test-probe--run-kill-hooks ()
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
