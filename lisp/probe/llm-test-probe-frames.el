;;; llm-test-probe-frames.el --- The child's frames  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; Runs in the child.  Finds the main frame and those that float above it, and
;; their places on the display.  A terminal counts in cells, and X in pixels.

;;; Code:

(defvar llm-test-probe--terminal nil
  "The terminal or the X display that the module reads.")

(defun llm-test-probe--root (frame)
  "Return the frame that FRAME is a descendant of, or else FRAME."
  (if (frame-parent frame) (llm-test-probe--root (frame-parent frame)) frame))

(defun llm-test-probe--frame ()
  "Return the main frame, which is the one that the module sees."
  (llm-test-probe--root (or (tty-top-frame llm-test-probe--terminal) (selected-frame))))

(defun llm-test-probe--with-descendants (frame)
  "Return FRAME and its visible descendants, from the lowest up."
  (let ((children (filtered-frame-list (lambda (other)
                                         (and (eq (frame-parent other) frame)
                                              (eq (frame-visible-p other) t))))))
    (when (and (cdr children) (display-graphic-p frame))
      (let ((from-above (frame-list-z-order frame)))
        (setq children (sort children (lambda (one other) (memq one (memq other from-above)))))))
    (cons frame (mapcan #'llm-test-probe--with-descendants children))))

(defun llm-test-probe--frames ()
  "Return the main frame, its visible child frames and any tooltip, lowest first."
  (let ((frames (llm-test-probe--with-descendants (llm-test-probe--frame))))
    ;; Tooltips are not in `frame-list'.
    (dolist (frame (visible-frame-list) frames)
      (when (frame-parameter frame 'tooltip)
        (setq frames (append frames (list frame)))))))

(defun llm-test-probe--origin (frame)
  "Return the place on the display of the corner of FRAME, as a cons."
  (let* ((parent (frame-parent frame))
         (base (if parent (llm-test-probe--origin parent) '(0 . 0))))
    (if (and (display-graphic-p frame) (not parent))
        (let ((edges (frame-edges frame 'native-edges)))
          (cons (car edges) (cadr edges)))
      (let ((position (if parent (frame-position frame) '(0 . 0)))
            (border (or (and (display-graphic-p frame) (frame-parameter frame 'border-width)) 0)))
        (cons (+ (car base) (car position) border) (+ (cdr base) (cdr position) border))))))

(defun llm-test-probe--visible-edges (frame)
  "Return the edges on the display of the part of FRAME that its parent shows."
  (let* ((origin (llm-test-probe--origin frame))
         (own (list (car origin) (cdr origin) (+ (car origin) (frame-pixel-width frame))
                    (+ (cdr origin) (frame-pixel-height frame))))
         (limit (if (frame-parent frame) (llm-test-probe--visible-edges (frame-parent frame)) own)))
    (list (max (nth 0 own) (nth 0 limit)) (max (nth 1 own) (nth 1 limit))
          (min (nth 2 own) (nth 2 limit)) (min (nth 3 own) (nth 3 limit)))))

(defun llm-test-probe--frame-at (x y)
  "Return the topmost frame at X and Y on the display, or else the main one."
  (let ((found (llm-test-probe--frame)))
    (dolist (frame (cdr (llm-test-probe--frames)) found)
      (let ((edges (llm-test-probe--visible-edges frame)))
        (when (and (<= (nth 0 edges) x (1- (nth 2 edges))) (<= (nth 1 edges) y (1- (nth 3 edges))))
          (setq found frame))))))

(provide 'llm-test-probe-frames)
;;; llm-test-probe-frames.el ends here
