;;; locals-test.el --- A test's variables and the probe's locals  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; If the child interpreted the probe, a `defvar' would be refused while a caller
;; in the probe has a local of that name, and would make a later `let' of it dynamic.
;; These tests define every plain name that the probe binds.

;;; Code:

(require 'support)

(defun locals-test-bound-in (form)
  "Return the variables that FORM and its parts bind."
  (when (proper-list-p form)
    (append (pcase form
              (`(,(or 'let 'let*) ,(and (pred proper-list-p) bindings) . ,_)
               (mapcar (lambda (binding) (or (car-safe binding) binding)) bindings))
              (`(,(or 'dolist 'dotimes) (,variable . ,_) . ,_) (list variable))
              ((or `(defun ,_ ,arguments . ,_) `(lambda ,(and (pred listp) arguments) . ,_))
               arguments))
            (mapcan #'locals-test-bound-in form))))

(defun locals-test-names ()
  "Return the names of the probe's locals that a test might choose as well."
  (let ((forms (mapcar (lambda (file) (read (concat "(" (support-read file) ")")))
                       (directory-files (expand-file-name "probe" support-lisp) t "\\.el\\'"))))
    (cl-remove-if (lambda (name)
                    (or (not (symbolp name)) (special-variable-p name)
                        (string-match-p "\\`[&_]\\|probe-" (symbol-name name))))
                  (delete-dups (locals-test-bound-in forms)))))

(defun locals-test-package (names)
  "Return the forms of a package that has the variables NAMES.
Its `pk-look' adds to the file hidden those that a caller has bound."
  `(progn
     (defun pk-look (&rest _)
       (let ((pk-depth 1))
         (while (backtrace-frame (1+ pk-depth) #'pk-look)
           (dolist (pk-local (backtrace--locals pk-depth #'pk-look))
             (when (memq (car pk-local) ',names)
               (write-region (format "%s " (car pk-local)) nil
                             ,(expand-file-name "hidden") t 'quiet)))
           (setq pk-depth (1+ pk-depth)))))
     ,@(mapcar (lambda (name) `(defvar ,name 'own)) names)
     (provide 'pk)))

(defun locals-test-play (&rest lines)
  "Fail unless a package has its variables to itself in every step, under LINES."
  (let ((look "(require 'pk)\n(pk-look)\n"))
    (support-write "pk.el" (prin1-to-string (locals-test-package (locals-test-names))))
    (support-write "pk-more.el" (concat look "(provide 'pk-more)"))
    (support-write "pk-cookies.el" (replace-regexp-in-string "^(" ";;;###autoload\n(" look))
    (copy-file "pk-cookies.el" "pk-more-cookies.el")
    (support-write "hidden" "")
    (apply #'support-spec "requires: pk-more" "autoloads: [pk-cookies, pk-more-cookies]" lines)
    (support-holds
     '((eval-elisp :code "1 (pk-look)") (send-keys :keys "<f5>") (send-keys :keys "ESC b")
       (paste :text " pasted") (click :text "pasted") (skip-time :seconds 900)
       (check :expectation "own" :shows "rang" :elisp "(progn (pk-look) (buffer-name))")
       (focus :away t) (focus :frame 0) (open-frame :display "terminal") (focus :frame 0)
       (resize :width 70 :height 20) (restart-emacs))
     :keywords '(:load-path ".")
     :init `((pk-look)
             (mapc (lambda (hook) (add-hook hook #'pk-look))
                   '(after-init-hook post-command-hook kill-emacs-hook
                                     after-make-frame-functions window-size-change-functions))
             (add-function :after after-focus-change-function #'pk-look)
             (run-with-idle-timer 0.9 t #'pk-look)
             (run-at-time 0 nil #'pk-look) (sit-for 0.01)
             (run-at-time 600 nil (lambda () (pk-look) (insert " rang")))
             ,(support-on-key '(insert "key"))))
    (should-not (delete-dups (split-string (support-read "hidden"))))))

(support-deftest locals-hide-no-variable-on-a-terminal
  (locals-test-play))

(support-deftest locals-hide-no-variable-in-a-graphical-daemon
  (support-need-x)
  (locals-test-play "display: graphical" "daemon: true" "now: 2031-03-04 09:00"))

(provide 'locals-test)
;;; locals-test.el ends here
