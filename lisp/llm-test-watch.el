;;; llm-test-watch.el --- Show llm-test's progress and screens  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; While ERT waits for a test, this says what the model is doing, and keeps
;; the buffer of `llm-test-watch' up with the child's screen.

;;; Code:

(require 'subr-x)
(require 'llm-test-picture)
(require 'llm-test-settings)

(llm-test--declare-module llm-test--module-print llm-test--module-show-progress)

(defconst llm-test--watch-buffer "*llm-test screen*"
  "The name of the buffer that shows a running test's screen.")

(defvar llm-test--last-progress nil
  "The last line of progress in batch, and the earliest time for the next.")

(defun llm-test--say (text)
  "Print TEXT: under the command on standard output, and otherwise as a message."
  (if llm-test--command-folder
      (llm-test--module-print text nil)
    (message "%s" text)))

(defun llm-test--begin-progress ()
  "Print no progress for a moment, since a short run needs none."
  (setq llm-test--last-progress (cons nil (+ (float-time) 0.5))))

(defun llm-test--say-progress (line)
  "Show LINE in the echo area, or in batch print it now and then."
  (cond
   (llm-test--command-folder (llm-test--module-show-progress line))
   ((not noninteractive)
    (unless (active-minibuffer-window)
      (let ((message-log-max nil) (message-truncate-lines t))
        (message "%s" line))))
   ((not (or (equal line (car llm-test--last-progress))
             (< (float-time) (cdr llm-test--last-progress))))
    (setq llm-test--last-progress (cons line (+ (float-time) 2)))
    (message "%s" line))))

(defun llm-test--watched-p ()
  "Return non-nil if a window is open for the running test's screen."
  (and (get-buffer-window llm-test--watch-buffer t) t))

(defun llm-test--show-picture (name picture)
  "Show PICTURE, the screen of the test NAME, if a window is open for it."
  (when-let* ((window (get-buffer-window llm-test--watch-buffer t)))
    (with-current-buffer (window-buffer window)
      (setq header-line-format (string-replace "%" "%%" name))
      (llm-test--draw picture window)
      (set-window-point window (point-min)))))

;;;###autoload
(defun llm-test-watch ()
  "Open a window that shows the screen of the running test, live.
Open it before you start the tests.
Type \\<special-mode-map>\\[quit-window] in it to stop watching."
  (interactive)
  (with-current-buffer (get-buffer-create llm-test--watch-buffer)
    (special-mode)
    (buffer-disable-undo)
    (setq truncate-lines t
          header-line-format "The next test's screen will be shown here")
    ;; A side window stays when ERT shows its own buffer.
    (display-buffer-in-side-window
     (current-buffer)
     (append (if (>= (frame-width) 140)
                 '((side . right) (window-width . 82))
               '((side . bottom) (window-height . 0.65)))
             '((window-parameters (no-delete-other-windows . t)))))))

(provide 'llm-test-watch)
;;; llm-test-watch.el ends here
