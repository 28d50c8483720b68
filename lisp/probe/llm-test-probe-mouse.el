;;; llm-test-probe-mouse.el --- The child's mouse  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; Runs in the child, and is loaded when the mouse is first used.  Under
;; `xterm-mouse-mode' the mouse is the bytes that an xterm sends, which Emacs
;; decodes.  Otherwise it is the events that a window system would give.

;;; Code:

(require 'llm-test-probe-input "probe/llm-test-probe-input")

(defvar llm-test-probe--mouse-cell nil
  "The column and the row of the frame that the mouse is at, as a cons.")

(defvar llm-test-probe--pressed nil
  "The cell and the position at which the button went down, as a cons.")

;;;; Bytes

(defun llm-test-probe--xterm-report (code last)
  "Return the bytes for the button CODE where the mouse is.  LAST ends them."
  (append (format "\e[<%d;%d;%d%c" code (1+ (car llm-test-probe--mouse-cell))
                  (1+ (cdr llm-test-probe--mouse-cell)) last)
          nil))

(defun llm-test-probe--xterm-bytes (kind button)
  "Return the bytes for the part KIND of a gesture with BUTTON."
  (cond ((eq kind 'press) (llm-test-probe--xterm-report (1- button) ?M))
        ((eq kind 'release) (llm-test-probe--xterm-report (1- button) ?m))
        ((eq kind 'move) (llm-test-probe--xterm-report (+ 32 (if button (1- button) 3)) ?M))
        (t (llm-test-probe--xterm-report (if (eq kind 'wheel-up) 64 65) ?M))))

;;;; Events

(defun llm-test-probe--mouse-position (position)
  "Return POSITION, from `mouse-position', with the place of the probe's mouse."
  (cons (car position) llm-test-probe--mouse-cell))

(defun llm-test-probe--posn (frame)
  "Return the position of the mouse in FRAME, as an event holds it."
  (let* ((column (car llm-test-probe--mouse-cell))
         (row (cdr llm-test-probe--mouse-cell))
         (window (window-at column row frame))
         (edges (and window (window-edges window))))
    (if window
        (posn-at-x-y (- column (car edges)) (- row (nth 1 edges)) window t)
      (list nil (if (< row (or (frame-parameter frame 'menu-bar-lines) 0)) 'menu-bar 'tab-bar)
            (cons column row) 0))))

(defun llm-test-probe--button-event (prefix button count &rest positions)
  "Return the event PREFIX for the COUNTth click of BUTTON at POSITIONS."
  (let ((type (intern (format "%s%smouse-%d" (nth (1- count) '("" "double-" "triple-"))
                              prefix button))))
    (put type 'event-kind 'mouse-click)
    `(,type ,@positions ,@(and (> count 1) (list count)))))

(defun llm-test-probe--wheel-event (kind position)
  "Return the event for a turn of the wheel of KIND at POSITION."
  (if (< emacs-major-version 30)
      (llm-test-probe--button-event "" (if (eq kind 'wheel-up) 4 5) 1 position)
    (put kind 'event-kind 'mouse-click)
    (list kind position 1)))

(defun llm-test-probe--mouse-events (kind button count position)
  "Return the events for the part KIND of the COUNTth click of BUTTON at POSITION."
  (cond
   ((eq kind 'press)
    (setq llm-test-probe--pressed (cons llm-test-probe--mouse-cell position))
    (list (llm-test-probe--button-event "down-" button count position)))
   ((eq kind 'release)
    (list (if (equal (car llm-test-probe--pressed) llm-test-probe--mouse-cell)
              (llm-test-probe--button-event "" button count position)
            (llm-test-probe--button-event "drag-" button count
                                          (cdr llm-test-probe--pressed) position))))
   ((eq kind 'move)
    (display--update-for-mouse-movement (car llm-test-probe--mouse-cell)
                                        (cdr llm-test-probe--mouse-cell))
    (and track-mouse (list (list 'mouse-movement position))))
   (t (list (llm-test-probe--wheel-event kind position)))))

;;;; Gestures

(defun llm-test-probe--mouse-step (frame cell kinds button count)
  "Return a queue's item that does KINDS at CELL of FRAME, all at once.
They are parts of the COUNTth click of BUTTON."
  (cons :call
        (lambda ()
          (setq llm-test-probe--mouse-cell cell)
          (let ((decoded (terminal-parameter frame 'xterm-mouse-mode))
                (position (llm-test-probe--posn frame)))
            (unless decoded
              ;; A terminal's menus ask where the mouse is.
              (setq mouse-position-function #'llm-test-probe--mouse-position
                    tty-menu-calls-mouse-position-function t))
            ;; However quick a replay is, two clicks are no double click.
            (when (and (eq (car kinds) 'press) (= count 1))
              (set-terminal-parameter frame 'xterm-mouse-last-click nil))
            (dolist (kind kinds)
              (apply #'llm-test-probe--unread
                     (if decoded
                         (llm-test-probe--xterm-bytes kind button)
                       (llm-test-probe--mouse-events kind button count position))))))))

(defun llm-test-probe--mouse-queue (request frame)
  "Return the queue that does with the mouse in FRAME what REQUEST asks."
  (let* ((point (plist-get request :point))
         (cell (cons (plist-get point :column) (plist-get point :row)))
         (event (plist-get request :event))
         (kind (intern (plist-get event :kind)))
         (step (lambda (kinds count)
                 (llm-test-probe--mouse-step frame cell kinds (plist-get event :button) count))))
    (cond
     ;; Each press with its release: a slow click sets point instead of following a link.
     ((eq kind 'click)
      (mapcar (lambda (count) (funcall step '(press release) count))
              (number-sequence 1 (plist-get event :count))))
     ((eq kind 'wheel) (list (funcall step (if (plist-get event :up) '(wheel-up) '(wheel-down)) 1)))
     ((and (eq kind 'release) (not (equal cell llm-test-probe--mouse-cell)))
      (list (funcall step '(move) 1) (funcall step '(release) 1)))
     (t (list (funcall step (list kind) 1))))))

(provide 'llm-test-probe-mouse)
;;; llm-test-probe-mouse.el ends here
