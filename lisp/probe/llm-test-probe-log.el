;;; llm-test-probe-log.el --- Read the child's message log  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; Runs in the child.  Where Emacs's C code mutes an error, a line in the
;; message log is the only trace of it.  So from each signal until the next
;; report the log is kept on and whole, whatever the package wants of it.

;;; Code:

(defconst llm-test-probe--whole-log 999999
  "The value of `message-log-max' while the probe keeps the log.")

(defvar llm-test-probe--usual-log-max nil
  "The value of `message-log-max' to go back to.")

(defvar llm-test-probe--log-kept-from (make-marker)
  "Where the log ended when the probe began to keep it.")

(defvar llm-test-probe--log-position (make-marker)
  "How far the log has been read.")

(defun llm-test-probe--keep-log (reader)
  "Keep the log on and whole.  Call READER before Lisp changes or kills it."
  (let ((usual (default-toplevel-value 'message-log-max)))
    (unless (eql usual llm-test-probe--whole-log)
      (setq llm-test-probe--usual-log-max usual)
      (set-default-toplevel-value 'message-log-max llm-test-probe--whole-log)
      (with-current-buffer (messages-buffer)
        (set-marker llm-test-probe--log-kept-from (point-max))
        (add-hook 'before-change-functions reader nil t)
        (add-hook 'kill-buffer-hook reader nil t))))
  ;; Emacs is the one to catch an error here, whatever handlers the package has further out.
  (when (or inhibit-redisplay (> (recursion-depth) 0) (local-variable-p 'message-log-max))
    (llm-test-probe--overrule-log-binding)))

(defun llm-test-probe--log-whole-p ()
  "Return non-nil if a message would be logged now, and would stay in the log."
  (memq message-log-max (list t llm-test-probe--whole-log)))

(defun llm-test-probe--overrule-log-binding ()
  "Turn the log on, although code has bound `message-log-max' to keep it off.
That binding may still be in force when the error in hand is reported."
  (unless (llm-test-probe--log-whole-p)
    (setq message-log-max llm-test-probe--whole-log)))

(defun llm-test-probe--release-log ()
  "Give the log back to the package, as it would have been."
  (when (eql (default-toplevel-value 'message-log-max) llm-test-probe--whole-log)
    (set-default-toplevel-value 'message-log-max llm-test-probe--usual-log-max)
    (when (and (not llm-test-probe--usual-log-max) (marker-buffer llm-test-probe--log-kept-from))
      (with-current-buffer (marker-buffer llm-test-probe--log-kept-from)
        (let ((inhibit-read-only t))
          (delete-region llm-test-probe--log-kept-from (point-max)))))))

(defun llm-test-probe--new-log-text ()
  "Return what has been logged since the last call, or nil."
  (with-current-buffer (messages-buffer)
    (let ((start (if (eq (marker-buffer llm-test-probe--log-position) (current-buffer))
                     (marker-position llm-test-probe--log-position)
                   1)))
      (when (<= start (buffer-size))
        (save-restriction
          (widen)
          (set-marker llm-test-probe--log-position (point-max))
          (buffer-substring-no-properties start (point-max)))))))

(defun llm-test-probe--log-end ()
  "Return the last lines of the log."
  (with-current-buffer (messages-buffer)
    (save-excursion
      (goto-char (point-max))
      (forward-line -10)
      (buffer-substring-no-properties (point) (min (point-max) (+ (point) 4000))))))

(provide 'llm-test-probe-log)
;;; llm-test-probe-log.el ends here
