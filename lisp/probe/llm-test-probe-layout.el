;;; llm-test-probe-layout.el --- What the child's cells cannot tell  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; Runs in the child.  Describes where the windows are and what they hold.
;; The text on the screen comes from the terminal, not from here.

;;; Code:

(require 'llm-test-probe-faces "probe/llm-test-probe-faces")

(defun llm-test-probe--window (window)
  "Describe WINDOW, with its edges in the terminal's cells."
  (with-current-buffer (window-buffer window)
    (let* ((edges (window-edges window))
           (body (window-body-edges window))
           (margins (window-margins window))
           (cursor (ignore-errors
                     (pos-visible-in-window-p (window-point window) window t))))
      (list :buffer (buffer-name)
            :mode (symbol-name major-mode)
            :point (window-point window)
            :left (car edges)
            :right (+ (nth 2 body) (or (cdr margins) 0))
            :text-left (+ (car body) (llm-test-probe--gutter window))
            :text-right (nth 2 body)
            ;; Emacs 28 leaves the tab line out of the body's edges.
            :top (+ (nth 1 edges) (window-tab-line-height window)
                    (window-header-line-height window))
            :bottom (- (nth 3 edges) (window-mode-line-height window))
            :partial (or (> (window-start window) (point-min))
                         (< (or (window-end window) 0) (point-max)))
            :tab-line (> (window-tab-line-height window) 0)
            :header-line (> (window-header-line-height window) 0)
            :mode-line (> (window-mode-line-height window) 0)
            :cursor (and cursor
                         (vector (+ (nth 1 edges) (max 0 (nth 1 cursor)))
                                 (+ (car body) (max 0 (car cursor)))))))))

(defun llm-test-probe--gutter (window)
  "Return the columns that line numbers take in WINDOW, whose buffer is current."
  (if display-line-numbers
      (with-selected-window window (line-number-display-width t))
    0))

(defun llm-test-probe--minibuffer-input ()
  "Return the current minibuffer's input, with a password's characters hidden."
  (mapconcat (lambda (position)
               (let ((display (get-char-property position 'display)))
                 (if (stringp display) display (string (char-after position)))))
             (number-sequence (minibuffer-prompt-end) (1- (point-max)))
             ""))

(defun llm-test-probe--pending-prefix ()
  "Describe the prefix key that was typed and not yet completed, if any."
  (let ((keys (this-single-command-keys)))
    (and (> (length keys) 0)
         (or (keymapp (with-current-buffer (window-buffer) (key-binding keys)))
             (keymapp (lookup-key key-translation-map keys)))
         (key-description keys))))

(defun llm-test-probe--pending-keys ()
  "Describe the prefix argument and the prefix key that wait for a command."
  (let ((prefix (llm-test-probe--pending-prefix))
        (argument (and prefix-arg (universal-argument--description))))
    (if (and argument prefix) (concat argument " " prefix) (or argument prefix))))

(defun llm-test-probe--layout (frame)
  "Describe FRAME."
  (save-current-buffer
    (let ((windows (window-list frame 'never (frame-first-window frame)))
          (active (active-minibuffer-window))
          (selected (frame-selected-window frame))
          (menu-bar (or (frame-parameter frame 'menu-bar-lines) 0)))
      (set-buffer (window-buffer selected))
      (append
       (list :windows (vconcat (mapcar #'llm-test-probe--window windows))
             :minibuffer (llm-test-probe--window (minibuffer-window frame))
             :selected (- (length windows) (length (memq selected windows)))
             :menu-bar (and (> menu-bar 0) 0)
             :tab-bar (and (> (or (frame-parameter frame 'tab-bar-lines) 0) 0) menu-bar)
             :plain (llm-test-probe--plain frame)
             :echoing (and (current-message) t)
             :pending-keys (llm-test-probe--pending-keys))
       (when active
         (set-buffer (window-buffer active))
         (list :prompt (or (minibuffer-prompt) "")
               :input (llm-test-probe--minibuffer-input)))))))

(provide 'llm-test-probe-layout)
;;; llm-test-probe-layout.el ends here
