;;; llm-test-probe-x.el --- The child on an X display  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; Runs in the child, and is loaded for a graphical test.  Exports the frames
;; for the module to read, tells what is where in them, and keeps the toolkit's
;; menus and dialogs away, during which Emacs would take no request.

;;; Code:

(require 'llm-test-probe-frames "probe/llm-test-probe-frames")
(require 'llm-test-probe-wire "probe/llm-test-probe-wire")

(declare-function x-window-property "xfns.c")
(declare-function x-export-frames "xfns.c")
(declare-function fringe-bitmaps-at-pos "fringe.c")
(declare-function tmm-prompt "tmm")

(defvar tmm-completion-prompt)

;;;; Starting

(defun llm-test-probe--start-x ()
  "Prepare the frame that Emacs has opened, or the daemon for those that it will."
  (unless (and (or (eq window-system 'x) (daemonp)) (fboundp 'x-export-frames))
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
  (add-hook 'after-make-frame-functions #'llm-test-probe--park-mouse)
  (unless (daemonp)
    (llm-test-probe--park-mouse (selected-frame))
    (select-frame-set-input-focus (selected-frame)))
  (llm-test-probe--watch-focus))

(defun llm-test-probe--park-mouse (frame)
  "Move the mouse out of the way, if FRAME is the first on X."
  (when (display-graphic-p frame)
    (remove-hook 'after-make-frame-functions #'llm-test-probe--park-mouse)
    (with-selected-frame frame
      (set-mouse-absolute-pixel-position (1- (display-pixel-width)) (1- (display-pixel-height))))))

(defun llm-test-probe--replace (primitive definition &optional also-for-native-code)
  "Give PRIMITIVE a new DEFINITION.
ALSO-FOR-NATIVE-CODE takes a compiler's run, so it should wait for a need."
  (let ((switches '(comp-enable-subr-trampolines native-comp-enable-subr-trampolines)))
    (eval `(let ,(and (not also-for-native-code) switches)
             (ignore-errors (fset ',primitive ',definition))))))

;;;; The focus

(defconst llm-test-probe--focus-primitive (symbol-function 'x-focus-frame)
  "The definition of `x-focus-frame' before the probe watches it.")

(defun llm-test-probe--watch-focus ()
  "Note when Lisp moves the focus.  The X server's word of that would come later."
  (llm-test-probe--replace 'x-focus-frame
                           (lambda (frame &optional no-activation)
                             (llm-test-probe--note-focus frame)
                             (funcall llm-test-probe--focus-primitive frame no-activation)))
  ;; This one is native code, which calls the primitive directly.
  (advice-add 'select-frame-set-input-focus :after #'llm-test-probe--note-focus))

(defun llm-test-probe--focus-x-frame (frame)
  "Raise FRAME and give it the focus, as a window manager does."
  (raise-frame (llm-test-probe--root frame))
  (funcall llm-test-probe--focus-primitive frame))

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
ALSO-FOR-NATIVE-CODE is as for `llm-test-probe--replace'."
  (dolist (pair '((x-popup-menu . llm-test-probe--x-popup-menu)
                  (x-popup-dialog . llm-test-probe--x-popup-dialog)))
    (let ((original (assq (car pair) llm-test-probe--primitives)))
      (if original
          (fset (car pair) (cdr original))
        (push (cons (car pair) (symbol-function (car pair))) llm-test-probe--primitives))
      (llm-test-probe--replace (car pair) (cdr pair) also-for-native-code))))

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
  (let* ((window (frame-selected-window (llm-test-probe--key-frame)))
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
    ;; The server answers a question only after all that came before it.
    (x-window-property "WM_NAME" (car frames))))

(defun llm-test-probe--cursor-shape (window)
  "Return the module's word for the cursor that Emacs draws in WINDOW.
That is the selected window of the frame that has the focus, or had it last."
  (with-current-buffer (window-buffer window)
    (let* ((own (if (fboundp 'window-cursor-type) (window-cursor-type window) t))
           (set (if (eq own t) cursor-type own))
           (usual (if (eq set t) (frame-parameter (window-frame window) 'cursor-type) set))
           (type (cond ((not set) nil)
                       ((not llm-test-probe--is-away)
                        ;; A cursor that blinks is there for a user, whenever the probe looks.
                        (and (or (internal-show-cursor-p window) blink-cursor-mode) usual))
                       ((not (eq cursor-in-non-selected-windows t)) cursor-in-non-selected-windows)
                       ((eq (or (car-safe usual) usual) 'box) 'hollow)
                       (t usual))))
      (or (cdr (assq (or (car-safe type) type)
                     '((nil . "hidden") (box . "box") (bar . "bar") (hbar . "underline"))))
          "hollow"))))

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
