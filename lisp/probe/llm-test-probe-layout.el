;;; llm-test-probe-layout.el --- What the child's cells cannot tell  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; Runs in the child.  Describes where the windows are and what they hold.
;; The text on the screen comes from the display, not from here.

;;; Code:

(require 'llm-test-probe-faces "probe/llm-test-probe-faces")
(require 'llm-test-probe-frames "probe/llm-test-probe-frames")

(autoload 'llm-test-probe--tab-bar-text-in-face "probe/llm-test-probe-applied")
(autoload 'llm-test-probe--window-text-in-face "probe/llm-test-probe-applied")

(declare-function llm-test-probe--cursor-shape "llm-test-probe-x")
(declare-function llm-test-probe--window-pixels "llm-test-probe-x")
(declare-function font-info "font.c")

(defun llm-test-probe--window-cells (window)
  "Return the module's plist of the edges of WINDOW, in the terminal's cells."
  (let* ((origin (llm-test-probe--origin (window-frame window)))
         (x (car origin))
         (edges (window-edges window))
         (top (+ (cdr origin) (nth 1 edges)))
         (body (window-body-edges window))
         (cursor (ignore-errors (pos-visible-in-window-p (window-point window) window t))))
    (list :left (+ x (car edges))
          :right (+ x (nth 2 body) (or (cdr (window-margins window)) 0))
          :text-left (+ x (car body) (llm-test-probe--gutter window))
          :text-right (+ x (nth 2 body))
          ;; Emacs 28 leaves the tab line out of the body's edges.
          :top (+ top (window-tab-line-height window) (window-header-line-height window))
          :bottom (- (+ (cdr origin) (nth 3 edges)) (window-mode-line-height window))
          :cursor (and cursor (vector (+ top (max 0 (nth 1 cursor)))
                                      (+ x (car body) (max 0 (car cursor))))))))

(defun llm-test-probe--text-corner (window)
  "Return the place on the display of the first character of WINDOW, as a cons."
  (let ((origin (llm-test-probe--origin (window-frame window))))
    (cons (+ (car origin) (car (window-edges window t nil t)))
          (+ (cdr origin) (nth 1 (window-edges window nil nil t))
             (window-tab-line-height window) (window-header-line-height window)))))

(defun llm-test-probe--floating (window main)
  "Return the row and the column of WINDOW from the first window of MAIN."
  (let ((own (llm-test-probe--text-corner window))
        (first (llm-test-probe--text-corner (frame-first-window main))))
    (list :row (round (- (cdr own) (cdr first)) (frame-char-height main))
          :column (round (- (car own) (car first)) (frame-char-width main)))))

(defun llm-test-probe--marks-each-wrap-p (window)
  "Return non-nil if a `\\=\\' is all that WINDOW, which is current, draws at a wrap."
  (let ((start (max (window-start window) (point-min)))
        (end (min (or (window-end window) 0) (point-max))))
    (not (or (display-graphic-p (window-frame window)) word-wrap wrap-prefix
             (window-display-table window) buffer-display-table standard-display-table
             (and (< start end)
                  (or (get-char-property start 'wrap-prefix)
                      (< (next-single-char-property-change start 'wrap-prefix nil end) end)))))))

(defun llm-test-probe--wraps (window)
  "Return a vector of the rows of WINDOW, which is current, that go on in the next.
Each is a plist of its :row, its :last character, and the :next one."
  (unless (or truncate-lines (llm-test-probe--marks-each-wrap-p window))
    (save-excursion
      (goto-char (window-start window))
      (let ((row 0) (start (point)) wraps)
        (while (and (< row (window-body-height window)) (= (vertical-motion 1 window) 1))
          (when (and (> (point) start) (not (bolp)) (not (eobp)))
            (push (list :row row :last (string (char-before)) :next (string (char-after))) wraps))
          (setq row (1+ row) start (point)))
        (vconcat (nreverse wraps))))))

(defun llm-test-probe--window (window frames face)
  "Describe WINDOW, which is in one of FRAMES, and its text in FACE, if any."
  (with-current-buffer (window-buffer window)
    (let ((frame (window-frame window)))
      (append (list :buffer (buffer-name)
                    :mode (symbol-name major-mode)
                    :point (window-point window)
                    :frame (- (length frames) (length (memq frame frames)))
                    :floating (and (not (eq frame (car frames)))
                                   (llm-test-probe--floating window (car frames)))
                    :partial (or (> (window-start window) (point-min))
                                 (< (or (window-end window) 0) (point-max)))
                    :wraps (llm-test-probe--wraps window)
                    :text-in-face (and face (llm-test-probe--window-text-in-face window face))
                    :tab-line (> (window-tab-line-height window) 0)
                    :header-line (> (window-header-line-height window) 0)
                    :mode-line (> (window-mode-line-height window) 0))
              (if (display-graphic-p frame)
                  (list :pixels (llm-test-probe--window-pixels window))
                (llm-test-probe--window-cells window))))))

(defun llm-test-probe--frame-box (frame)
  "Return the module's plist of where FRAME is on the display."
  (let ((origin (llm-test-probe--origin frame))
        (font (and (display-graphic-p frame) (face-font 'default frame))))
    (list :x (car origin) :y (cdr origin)
          :edges (vconcat (llm-test-probe--visible-edges frame))
          :character (vector (frame-char-width frame) (frame-char-height frame))
          :background (and (not (eq frame (llm-test-probe--frame)))
                           (llm-test-probe--color (frame-parameter frame 'background-color) frame))
          :font-size (and font (aref (font-info font frame) 2))
          :tab-bar-height (and font (nth 1 (window-edges (frame-root-window frame) nil nil t))))))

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

(defun llm-test-probe--windows (frame)
  "Return the windows of FRAME in order, without a minibuffer."
  (delq (minibuffer-window frame) (window-list frame 'never (frame-first-window frame))))

(defun llm-test-probe--describe-user-frame (frame)
  "Return the module's plist of FRAME, which is one that can have the focus."
  (list :buffer (buffer-name (window-buffer (frame-selected-window frame)))
        :display (if (display-graphic-p frame) "graphical" "terminal")
        :focused (and (eq frame (llm-test-probe--frame)) (not llm-test-probe--is-away))))

(defun llm-test-probe--desktop (selected)
  "Return the module's plist of the frames, and of the cursor in window SELECTED."
  (list :user-frames (vconcat (mapcar #'llm-test-probe--describe-user-frame
                                      (llm-test-probe--user-frames)))
        :cursor-shape (and (display-graphic-p (window-frame selected))
                           (llm-test-probe--cursor-shape selected))))

(defun llm-test-probe--layout (frames face)
  "Describe FRAMES, the first of which is the main one.
FACE is the face that a check asks about, or nil."
  (save-current-buffer
    (let* ((frame (car frames))
           ;; A daemon's own frame is on no display.
           (windows (and (not (and (daemonp) (eq frame terminal-frame)))
                         (mapcan #'llm-test-probe--windows frames)))
           (active (active-minibuffer-window))
           (minibuffer (if (and active (memq (window-frame active) frames))
                           active
                         (minibuffer-window frame)))
           (selected (frame-selected-window
                      (car (or (memq (llm-test-probe--key-frame) frames) frames))))
           (has-tab-bar (> (or (frame-parameter frame 'tab-bar-lines) 0) 0))
           ;; A toolkit's menu bar is no part of the frame.
           (menu-bar (or (and (not (display-graphic-p frame))
                              (frame-parameter frame 'menu-bar-lines))
                         0)))
      (set-buffer (window-buffer selected))
      (append
       (llm-test-probe--desktop selected)
       (list :is-graphical (and (display-graphic-p frame) t)
             :frames (vconcat (mapcar #'llm-test-probe--frame-box frames))
             :windows (vconcat (mapcar (lambda (window) (llm-test-probe--window window frames face))
                                       windows))
             :minibuffer (llm-test-probe--window minibuffer frames face)
             :selected (- (length windows) (length (memq selected windows)))
             :menu-bar (and (> menu-bar 0) 0)
             :tab-bar (and has-tab-bar menu-bar)
             :tab-bar-text-in-face (and has-tab-bar face
                                        (llm-test-probe--tab-bar-text-in-face face))
             :plain (llm-test-probe--plain frame)
             :echoing (and (current-message) t)
             :pending-keys (llm-test-probe--pending-keys))
       (when active
         (set-buffer (window-buffer active))
         (list :prompt (or (minibuffer-prompt) "")
               :input (llm-test-probe--minibuffer-input)))))))

(provide 'llm-test-probe-layout)
;;; llm-test-probe-layout.el ends here
