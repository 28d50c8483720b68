;;; llm-test-probe-x.el --- The child on an X display  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; Runs in the child, and is loaded for a graphical test.  Exports the frames
;; for the module to read, tells what is where in them, and keeps the toolkit's
;; menus and dialogs away, during which Emacs would take no request.

;;; Code:

(require 'llm-test-probe-frames "probe/llm-test-probe-frames")

(declare-function x-export-frames "xfns.c")
(declare-function fringe-bitmaps-at-pos "fringe.c")
(declare-function tmm-prompt "tmm")

(defvar tmm-completion-prompt)

;;;; Starting

(defun llm-test-probe--start-x ()
  "Prepare the frame that Emacs has opened."
  (unless (and (eq window-system 'x) (fboundp 'x-export-frames))
    (error "A graphical test needs an Emacs with X and Cairo; install %s"
           "emacs-lucid or emacs-gtk, or set llm-test-emacs-executable"))
  ;; The server's own fonts leave no text in an export.
  (modify-all-frames-parameters '((font-backend ftcrhb)))
  ;; An export has no character for a glyph that stands for several, such as a ligature.
  (setq-default auto-composition-mode nil)
  ;; Their width differs with the toolkit.
  (scroll-bar-mode -1)
  (dolist (option '(x-gtk-use-system-tooltips use-system-tooltips use-dialog-box use-file-dialog
                                              menu-prompting make-pointer-invisible))
    (set option nil))
  (message nil)
  ;; The size that Emacs was started with is the main frame's alone.
  (dolist (parameter '(width height user-size))
    (setq default-frame-alist (assq-delete-all parameter default-frame-alist)))
  ;; Emacs starts with a basic display to have no bars, which also leaves these off.
  (setq emacs-basic-display nil)
  (global-font-lock-mode)
  (tooltip-mode)
  (advice-add 'popup-menu :override #'llm-test-probe--popup-menu)
  (advice-add 'menu-bar-open :override (lambda (&rest _) (llm-test-probe--offer #'tmm-menubar)))
  (llm-test-probe--replace-primitives nil)
  (set-mouse-absolute-pixel-position (1- (display-pixel-width)) (1- (display-pixel-height)))
  (select-frame-set-input-focus (selected-frame)))

;;;; Menus

(defun llm-test-probe--offer (function &rest arguments)
  "Call FUNCTION of the library `tmm' with ARGUMENTS, to list only choices."
  (require 'tmm)
  (let ((tmm-completion-prompt ""))
    (apply function arguments)))

(defun llm-test-probe--popup-menu (menu &rest _)
  "Offer MENU, as `popup-menu' takes it, in the minibuffer, and run the choice."
  (llm-test-probe--offer #'tmm-prompt
                         (cond ((keymapp menu) menu)
                               ((keymapp (car-safe menu)) (make-composed-keymap menu))
                               (t (easy-menu-create-menu (car menu) (cdr menu))))))

(defun llm-test-probe--x-popup-menu (_position menu)
  "Offer MENU, as `x-popup-menu' takes it, in the minibuffer; return the choice."
  (if (or (keymapp menu) (keymapp (car-safe menu)))
      (let* ((keymap (if (keymapp menu) menu (make-composed-keymap menu)))
             (command (llm-test-probe--offer #'tmm-prompt keymap nil nil t)))
        (append (where-is-internal command (list keymap) t) nil))
    (llm-test-probe--choose (car menu) (apply #'append (mapcar #'cdr (cdr menu))))))

(defun llm-test-probe--x-popup-dialog (_position contents &optional _header)
  "Ask what the dialog with CONTENTS asks, in the minibuffer."
  (llm-test-probe--choose (car contents) (cdr contents)))

(defun llm-test-probe--choose (title items)
  "Read one of ITEMS, a cons of a label and a value each, under TITLE."
  (let ((choices (delq nil (mapcar (lambda (item) (and (consp item) item)) items))))
    (cdr (assoc (completing-read (format "%s (%s): " title (mapconcat #'car choices ", "))
                                 choices nil t)
                choices))))

(defvar llm-test-probe--primitives nil
  "An alist of the functions that were replaced, each with its definition.")

(defun llm-test-probe--replace-primitives (also-for-native-code)
  "Replace the functions that open a toolkit's menu or dialog.
ALSO-FOR-NATIVE-CODE takes a compiler's run for each, so it waits for a need."
  (dolist (pair '((x-popup-menu . llm-test-probe--x-popup-menu)
                  (x-popup-dialog . llm-test-probe--x-popup-dialog)))
    (let ((switches '(comp-enable-subr-trampolines native-comp-enable-subr-trampolines))
          (original (assq (car pair) llm-test-probe--primitives)))
      (if original
          (fset (car pair) (cdr original))
        (push (cons (car pair) (symbol-function (car pair))) llm-test-probe--primitives))
      (eval `(let ,(and (not also-for-native-code) switches)
               (ignore-errors (fset ',(car pair) #',(cdr pair))))))))

;;;; What is where

(defun llm-test-probe--window-pixels (window)
  "Return the module's plist of the parts of WINDOW, in its frame's pixels."
  (let* ((edges (window-edges window nil nil t))
         (body (window-edges window t nil t))
         (left (car body))
         (right (nth 2 body))
         (fringes (window-fringes window))
         (margins (window-margins window))
         (column (frame-char-width (window-frame window)))
         (left-margin (* column (or (car margins) 0)))
         (right-margin (* column (or (cdr margins) 0)))
         (fringes-outside (nth 2 fringes))
         (before (lambda (gap width) (vector (- left gap width) (- left gap))))
         (after (lambda (gap width) (vector (+ right gap) (+ right gap width))))
         (cursor (ignore-errors (pos-visible-in-window-p (window-point window) window t))))
    (list :whole (vector (car edges) (- (nth 2 edges) (window-right-divider-width window)))
          :text (vector left right)
          :left-fringe (funcall before (if fringes-outside left-margin 0) (car fringes))
          :left-margin (funcall before (if fringes-outside 0 (car fringes)) left-margin)
          :right-fringe (funcall after (if fringes-outside right-margin 0) (cadr fringes))
          :right-margin (funcall after (if fringes-outside 0 (cadr fringes)) right-margin)
          :top (+ (nth 1 edges) (window-tab-line-height window) (window-header-line-height window))
          :bottom (- (nth 3 edges) (window-bottom-divider-width window)
                     (window-mode-line-height window))
          :tab-line (window-tab-line-height window)
          :header-line (window-header-line-height window)
          :mode-line (window-mode-line-height window)
          :line-numbers (if display-line-numbers
                            (with-selected-window window
                              (round (line-number-display-width 'columns)))
                          0)
          :cursor (and cursor (vector (+ left (car cursor) 1) (+ (nth 1 edges) (cadr cursor) 2))))))

(defun llm-test-probe--export (frames folder)
  "Write a PDF of each of FRAMES to FOLDER, and wait until the server has drawn."
  (let* ((window (selected-window))
         (shown (internal-show-cursor-p window))
         (type (buffer-local-value 'cursor-type (window-buffer window)))
         (number -1))
    ;; An outline tells where the cursor is, and leaves the colours under it alone.
    (let ((blink-cursor-alist (list (cons type 'hollow))))
      (internal-show-cursor window nil)
      (dolist (frame frames)
        (llm-test-probe--write (x-export-frames frame 'pdf)
                               (format "%s/frame-%d.pdf" folder (setq number (1+ number))))))
    (internal-show-cursor window shown)
    (redisplay t)
    (mouse-absolute-pixel-position)))

(defun llm-test-probe--write (bytes file)
  "Write BYTES to FILE, unnoticed by the package."
  (let ((coding-system-for-write 'binary) (last-coding-system-used nil)
        (write-region-inhibit-fsync t) (create-lockfiles nil) (file-name-handler-alist nil)
        (write-region-annotate-functions nil))
    (with-current-buffer (get-buffer-create " llm-test" t)
      (write-region bytes nil file nil 'quiet))))

(defun llm-test-probe--bitmap-name (point)
  "Return the name of the image's file or of the fringe bitmap at POINT, if any."
  (let* ((x (plist-get point :x))
         (y (plist-get point :y))
         (frame (llm-test-probe--frame-at x y))
         (origin (llm-test-probe--origin frame))
         (position (posn-at-x-y (max 0 (- x (car origin))) (max 0 (- y (cdr origin))) frame t))
         (file (plist-get (cdr-safe (posn-image position)) :file)))
    (if (not (memq (posn-area position) '(left-fringe right-fringe)))
        (and (stringp file) (file-name-nondirectory file))
      (let* ((bitmaps (fringe-bitmaps-at-pos (posn-point position) (posn-window position)))
             (bitmap (cond ((eq (posn-area position) 'right-fringe) (nth 1 bitmaps))
                           ((eq (nth 2 bitmaps) t) 'overlay-arrow)
                           ((or (nth 2 bitmaps) (car bitmaps))))))
        (and bitmap (format "%s" bitmap))))))

(provide 'llm-test-probe-x)
;;; llm-test-probe-x.el ends here
