;;; regressions.el --- Count the planted regressions that are caught  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; What `make regressions' runs.  Each entry of the .eld files here is
;; \(KIND GROUP TITLE FORM...), and its forms go to the child as :init-forms.
;; A regression is caught when a test of its group fails.  An error is no
;; catch, since a plant that broke set-up would cause one too.
;;
;; With LLM_TEST_MODE=update the tests run in that mode, with no model.  A red
;; test's recording must then stay as it is.  The others are put back.

;;; Code:

(require 'examples)

(defun regressions-plants ()
  "Return the entries of every file of plants."
  (mapcan (lambda (file)
            (with-temp-buffer
              (insert-file-contents file)
              (read (current-buffer))))
          (directory-files (expand-file-name "regressions" examples-directory) t "\\.eld\\'")))

(defun regressions-recordings ()
  "Return the name and the bytes of each recording of the tests."
  (mapcar (lambda (file)
            (cons file (with-temp-buffer
                         (set-buffer-multibyte nil)
                         (insert-file-contents-literally file)
                         (buffer-string))))
          (directory-files (expand-file-name "packages/recordings" examples-directory) t "txt\\'")))

(defun regressions-put-back (recordings red)
  "Restore RECORDINGS, and signal if that of one of the tests RED had changed."
  (let ((changed (cl-set-difference recordings (regressions-recordings) :test #'equal))
        (coding-system-for-write 'binary))
    (pcase-dolist (`(,file . ,bytes) changed)
      (write-region bytes nil file nil 'quiet))
    (dolist (test red)
      (when (cl-find (format "\ntest: \"%s\"" (ert-test-name test)) changed
                     :key #'cdr :test #'string-search)
        (error "%s is red, but its recording was changed" (ert-test-name test))))))

(defun regressions-replay (group forms)
  "Replay the tests of GROUP after FORMS, and return those that do not pass."
  (examples-register "packages" forms)
  (let ((selector (format "\\`llm-test/%s/" group))
        (llm-test-mode (if (equal (getenv "LLM_TEST_MODE") "update") 'update 'replay))
        (process-environment `("LLM_TEST_MODEL" "LLM_TEST_PROVIDER_ELISP" ,@process-environment))
        (recordings (regressions-recordings))
        (inhibit-message t)
        red)
    (unless (ert-select-tests selector t)
      (error "There is no group %s" group))
    (unwind-protect
        (progn (ert-run-tests selector #'ignore)
               (setq red (ert-select-tests `(and ,selector (not :passed)) t)))
      (regressions-put-back recordings red))))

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
