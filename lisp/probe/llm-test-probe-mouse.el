;;; llm-test-probe-mouse.el --- The child's mouse  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; Runs in the child, and is loaded when the mouse is first used.  Under
;; `xterm-mouse-mode' the mouse is the bytes that an xterm sends, which Emacs
;; decodes.  Otherwise it is the events that a window system would give.

;;; Code:

(require 'llm-test-probe-frames "probe/llm-test-probe-frames")
(require 'llm-test-probe-input "probe/llm-test-probe-input")

(declare-function llm-test-probe--replace-primitives "llm-test-probe-x")

(defvar llm-test-probe--mouse-place nil
  "The cell or the pixel of the display that the mouse is at, as a cons.")

(defvar llm-test-probe--pressed nil
  "The place and the position at which the button went down, as a cons.")

;;;; Bytes

(defun llm-test-probe--xterm-report (code last)
  "Return the bytes for the button CODE where the mouse is.  LAST ends them."
  (append (format "\e[<%d;%d;%d%c" code (1+ (car llm-test-probe--mouse-place))
                  (1+ (cdr llm-test-probe--mouse-place)) last)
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
  (cons (car position) llm-test-probe--mouse-place))

(defun llm-test-probe--posn (frame)
  "Return the position of the mouse in FRAME, as an event holds it."
  (let* ((origin (llm-test-probe--origin frame))
         (x (- (car llm-test-probe--mouse-place) (car origin)))
         (y (- (cdr llm-test-probe--mouse-place) (cdr origin)))
         (window (and (not (display-graphic-p frame)) (window-at x y frame)))
         (edges (and window (window-edges window))))
    (cond (window (posn-at-x-y (- x (car edges)) (- y (nth 1 edges)) window t))
          ((display-graphic-p frame) (posn-at-x-y x y frame t))
          (t (list nil (if (< y (or (frame-parameter frame 'menu-bar-lines) 0)) 'menu-bar 'tab-bar)
                   (cons x y) 0)))))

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
    (setq llm-test-probe--pressed (cons llm-test-probe--mouse-place position))
    (list (llm-test-probe--button-event "down-" button count position)))
   ((eq kind 'release)
    (list (if (equal (car llm-test-probe--pressed) llm-test-probe--mouse-place)
              (llm-test-probe--button-event "" button count position)
            (llm-test-probe--button-event "drag-" button count
                                          (cdr llm-test-probe--pressed) position))))
   ;; The server sends the real events, and Emacs makes of them what it would.
   ((and (eq kind 'move) (display-graphic-p (llm-test-probe--frame)))
    (set-mouse-absolute-pixel-position (car llm-test-probe--mouse-place)
                                       (cdr llm-test-probe--mouse-place))
    (mouse-absolute-pixel-position)
    nil)
   ((eq kind 'move)
    (display--update-for-mouse-movement (car llm-test-probe--mouse-place)
                                        (cdr llm-test-probe--mouse-place))
    (and track-mouse (list (list 'mouse-movement position))))
   (t (list (llm-test-probe--wheel-event kind position)))))

;;;; Gestures

(defvar llm-test-probe--menus-replaced nil
  "Non-nil once native code too gets no toolkit menu.")

(defun llm-test-probe--without-toolkit-menu (events)
  "Return EVENTS, or offer in the minibuffer the menu that one is bound to."
  (let (menu)
    (dolist (event events)
      (let* ((area (posn-area (event-start event)))
             (keys (if (and area (symbolp area)) (vector area event) (vector event)))
             (binding (key-binding keys nil nil (event-start event))))
        (when (and (not menu) (keymapp binding))
          (setq menu binding))))
    (if (not menu)
        events
      (setq llm-test-probe--command (lambda () (interactive) (popup-menu menu)))
      (list 'llm-test-command))))

(defun llm-test-probe--use-mouse (kinds button count)
  "Do KINDS where the mouse is, at once, as parts of the COUNTth click of BUTTON."
  (let* ((frame (llm-test-probe--frame-at (car llm-test-probe--mouse-place)
                                          (cdr llm-test-probe--mouse-place)))
         (position (llm-test-probe--posn frame))
         (events (lambda (kind) (llm-test-probe--mouse-events kind button count position))))
    (cond
     ((terminal-parameter frame 'xterm-mouse-mode)
      ;; However quick a replay is, two clicks are no double click.
      (when (and (eq (car kinds) 'press) (= count 1))
        (set-terminal-parameter frame 'xterm-mouse-last-click nil))
      (mapcan (lambda (kind) (llm-test-probe--xterm-bytes kind button)) kinds))
     ((display-graphic-p frame)
      (when (and (eq (car kinds) 'press) (not (frame-parameter frame 'tooltip)))
        (llm-test-probe--note-focus frame))
      (when (and (memq button '(2 3)) (not llm-test-probe--menus-replaced))
        (setq llm-test-probe--menus-replaced t)
        (llm-test-probe--replace-primitives t))
      (llm-test-probe--without-toolkit-menu (mapcan events kinds)))
     (t
      ;; A terminal's menus ask where the mouse is.
      (setq mouse-position-function #'llm-test-probe--mouse-position
            tty-menu-calls-mouse-position-function t)
      (mapcan events kinds)))))

(defun llm-test-probe--mouse-queue (request)
  "Return the queue that does with the mouse what REQUEST asks."
  (let* ((point (plist-get request :point))
         (place (cons (plist-get point :x) (plist-get point :y)))
         (event (plist-get request :event))
         (kind (intern (plist-get event :kind)))
         (step (lambda (kinds count)
                 (cons :call
                       (lambda ()
                         (setq llm-test-probe--mouse-place place)
                         (llm-test-probe--enter
                          (llm-test-probe--use-mouse
                           kinds (plist-get event :button) count)))))))
    (cond
     ;; Each press with its release: a slow click sets point instead of following a link.
     ((eq kind 'click)
      (mapcar (lambda (count) (funcall step '(press release) count))
              (number-sequence 1 (plist-get event :count))))
     ((eq kind 'wheel)
      (list (funcall step (if (plist-get event :up) '(wheel-up) '(wheel-down)) 1)))
     ((and (eq kind 'release) (not (equal place llm-test-probe--mouse-place)))
      (list (funcall step '(move) 1) (funcall step '(release) 1)))
     (t (list (funcall step (list kind) 1))))))

(provide 'llm-test-probe-mouse)
;;; llm-test-probe-mouse.el ends here
