;;; regressions.el --- Count the planted regressions that are caught  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; What `make regressions' runs.  Each entry of the .eld files here is
;; \(KIND GROUP TITLE FORM...), and its forms go to the child as :init-forms.
;; A regression is caught when a test of its group fails.  An error is no
;; catch, since a plant that broke set-up would cause one too.

;;; Code:

(require 'examples)

(defun regressions-plants ()
  "Return the entries of every file of plants."
  (mapcan (lambda (file)
            (with-temp-buffer
              (insert-file-contents file)
              (read (current-buffer))))
          (directory-files (expand-file-name "regressions" examples-directory) t "\\.eld\\'")))

(defun regressions-replay (group forms)
  "Replay the tests of GROUP after FORMS, and return those that do not pass."
  (examples-register "packages" forms)
  (let ((selector (format "\\`llm-test/%s/" group))
        (llm-test-mode 'replay)
        (inhibit-message t))
    (unless (ert-select-tests selector t)
      (error "There is no group %s" group))
    (ert-run-tests selector #'ignore)
    (ert-select-tests `(and ,selector (not :passed)) t)))

(defun regressions-short-name (test)
  "Return the name of TEST without its group."
  (file-name-nondirectory (symbol-name (ert-test-name test))))

(let* ((plants (regressions-plants))
       (count (lambda (kind entries) (cl-count kind entries :key #'car)))
       wrong)
  (dolist (group (delete-dups (mapcar #'cadr plants)))
    (when (regressions-replay group nil)
      (error "The tests of %s do not pass even without a plant" group)))
  (dolist (plant plants)
    (pcase-let* ((`(,kind ,group ,title . ,forms) plant)
                 (red (regressions-replay group forms))
                 (right (if (eq kind 'regression) (cl-some #'examples-failed-p red) (not red))))
      (unless right
        (push plant wrong))
      (princ (format "%-11s %s: %s%s\n"
                     (if (eq kind 'regression)
                         (if right "caught" "MISSED")
                       (if right "harmless" "FALSE ALARM"))
                     group title
                     (if red (format " %s" (mapcar #'regressions-short-name red)) "")))))
  (princ (format "%d of %d regressions caught\n%d of %d harmless changes failed\n"
                 (- (funcall count 'regression plants) (funcall count 'regression wrong))
                 (funcall count 'regression plants)
                 (funcall count 'harmless wrong) (funcall count 'harmless plants)))
  (kill-emacs (if wrong 1 0)))

(provide 'regressions)
;;; regressions.el ends here
