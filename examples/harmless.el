;;; harmless.el --- Harmless changes leave the examples green  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; What `make harmless' runs.  Checks that catch every mutant could also be
;; too strict, so each change in harmless.eld is replayed with its group.

;;; Code:

(require 'examples)

(defun harmless-red-tests (group forms)
  "Replay the tests of GROUP after FORMS, and return the names of the red ones."
  (examples-register "packages" forms)
  (let ((selector (format "\\`llm-test/%s/" group))
        (llm-test-mode 'replay)
        (inhibit-message t))
    (unless (ert-select-tests selector t)
      (error "There is no group %s" group))
    (ert-run-tests selector #'ignore)
    (mapcar #'ert-test-name (ert-select-tests `(and ,selector (not :passed)) t))))

(let ((changes (with-temp-buffer
                 (insert-file-contents (expand-file-name "harmless.eld" examples-directory))
                 (read (current-buffer))))
      (alarms 0))
  (pcase-dolist (`(,group ,summary . ,forms) changes)
    (when-let* ((red (harmless-red-tests group forms)))
      (cl-incf alarms)
      (message "%s: %s, and these went red: %s" group summary red)))
  (message "%d of %d harmless changes failed" alarms (length changes))
  (kill-emacs (min alarms 1)))

(provide 'harmless)
;;; harmless.el ends here
