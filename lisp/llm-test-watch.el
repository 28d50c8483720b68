;;; llm-test-watch.el --- Show llm-test's progress and screens  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; While ERT waits for a test, this says what the model is doing, and keeps
;; the buffer of `llm-test-watch' up with the child's screen.

;;; Code:

(require 'subr-x)
(require 'llm-test-loader)
(require 'llm-test-picture)

(llm-test--declare-module llm-test--module-picture llm-test--module-progress)

(defconst llm-test--watch-buffer "*llm-test screen*"
  "The name of the buffer that shows a running test's screen.")

(defvar llm-test--next-showing nil
  "The run that was shown last and when it is shown next, as a cons.")

(defvar llm-test--last-progress nil
  "The last line of progress and its time, as a cons.")

(defun llm-test--say-progress (line)
  "Show LINE in the echo area, or in batch print it now and then."
  (cond
   ((not noninteractive)
    (unless (active-minibuffer-window)
      (let ((message-log-max nil) (message-truncate-lines t))
        (message "%s" line))))
   ((not (or (equal line (car llm-test--last-progress))
             (< (float-time) (+ 2 (or (cdr llm-test--last-progress) 0)))))
    (setq llm-test--last-progress (cons line (float-time)))
    (message "%s" line))))

(defun llm-test--show-progress (run)
  "Show how RUN, a handle of the module, is doing, unless that was just done."
  (let ((interval (if noninteractive 0.5 0.05)))
    (unless (eq run (car llm-test--next-showing))
      (setq llm-test--next-showing (cons run (+ (float-time) interval))))
    (when (>= (float-time) (cdr llm-test--next-showing))
      (setcdr llm-test--next-showing (+ (float-time) interval))
      (when-let* ((line (llm-test--module-progress run)))
        (llm-test--say-progress line))
      (when-let* ((window (get-buffer-window llm-test--watch-buffer t)))
        (pcase (llm-test--module-picture run)
          (`[,name ,picture]
           (with-current-buffer (window-buffer window)
             (setq header-line-format (string-replace "%" "%%" name))
             (llm-test--draw picture window)
             (set-window-point window (point-min))))))
      (unless noninteractive (redisplay t)))))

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
