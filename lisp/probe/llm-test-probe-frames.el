;;; llm-test-probe-frames.el --- The child's frames  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; Runs in the child.  Knows which frame has the focus, which frames float above
;; it, and their places on the display.  A terminal counts in cells, and X in pixels.

;;; Code:

(defvar llm-test-probe--traits nil
  "The list of what the module has asked for: `graphical', `daemon'.")

(defvar llm-test-probe--focus-history nil
  "The focus targets that have had the focus, the latest first.
A focus target is a terminal of the module's, or a frame on X.")

(defvar llm-test-probe--told-target nil
  "The target that Emacs has last been told has the focus, if any.")

(defvar llm-test-probe--is-away nil
  "Non-nil while another application has the focus.")

(defvar llm-test-probe--frame-order nil
  "The frames that a user can give the focus to, the newest first.")

(defun llm-test-probe--root (frame)
  "Return the frame that FRAME is a descendant of, or else FRAME."
  (if (frame-parent frame) (llm-test-probe--root (frame-parent frame)) frame))

(defun llm-test-probe--focus-target-of (frame)
  "Return the target that has the focus when FRAME has."
  (if (display-graphic-p frame) frame (frame-terminal frame)))

(defun llm-test-probe--open-p (target)
  "Return non-nil if TARGET, or any frame, is there for a user to see."
  (if (framep target)
      (and (frame-live-p target) (or (frame-visible-p target) (not (display-graphic-p target))))
    (and (terminal-live-p target) (frame-live-p (tty-top-frame target)))))

(defun llm-test-probe--focus-target ()
  "Return the target that has the focus, or that had it last; nil if none is open."
  (let ((targets llm-test-probe--focus-history))
    (while (and targets (not (llm-test-probe--open-p (car targets))))
      (pop targets))
    (car targets)))

(defun llm-test-probe--note-focus (frame &rest _)
  "Note that FRAME gets the focus, if it can have it."
  (let* ((frame (or frame (selected-frame)))
         (target (llm-test-probe--focus-target-of frame)))
    (when (and (framep target) (not (frame-parameter frame 'no-accept-focus)))
      (llm-test-probe--give-focus target))))

(defun llm-test-probe--give-focus (target)
  "Make TARGET the one that has the focus.  The probe's next tick tells Emacs."
  (setq llm-test-probe--focus-history (cons target (delq target llm-test-probe--focus-history))
        llm-test-probe--is-away nil))

(defun llm-test-probe--note-new-frame (frame)
  "Do for the new FRAME what a window manager does: list it, and focus it."
  (unless (frame-parent frame)
    (push frame llm-test-probe--frame-order)
    (when (display-graphic-p frame)
      ;; It may be shown only later, and must get the focus when no other frame is left.
      (setq llm-test-probe--focus-history (append llm-test-probe--focus-history (list frame)))
      (when (and (frame-visible-p frame) (not (frame-parameter frame 'no-focus-on-map)))
        (llm-test-probe--note-focus frame)))))

(defun llm-test-probe--user-frames ()
  "Return the frames that a user can give the focus to, in the order of their age."
  (let (frames)
    (dolist (frame llm-test-probe--frame-order frames)
      (when (and (llm-test-probe--open-p frame) (not (frame-parent frame))
                 (memq (llm-test-probe--focus-target-of frame) llm-test-probe--focus-history))
        (push frame frames)))))

(defun llm-test-probe--key-frame ()
  "Return the frame that a key would go to."
  (let ((target (llm-test-probe--focus-target)))
    (cond ((not target) (selected-frame))
          ;; A frame without a minibuffer passes its keys on while a prompt is open.
          ((framep target) (if (frame-live-p (frame-focus target)) (frame-focus target) target))
          ((eq (frame-terminal) target) (selected-frame))
          (t (tty-top-frame target)))))

(defun llm-test-probe--frame ()
  "Return the main frame, which is the one that the module sees."
  (let ((target (llm-test-probe--focus-target)))
    (llm-test-probe--root
     (cond ((framep target) target)
           (target (tty-top-frame target))
           (t (selected-frame))))))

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
      (when (and (frame-parameter frame 'tooltip)
                 (eq (frame-terminal frame) (frame-terminal (car frames))))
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
