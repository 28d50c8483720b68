;;; llm-test-probe-faces.el --- What the child's faces look like  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; Runs in the child.  Styles come from what is drawn; this only tells what to
;; compare them with: plain text, and the face that a check names.

;;; Code:

(defconst llm-test-probe--bold-weights
  '(semi-bold semibold demibold demi-bold demi bold extra-bold extrabold ultra-bold ultrabold
              heavy black ultra-heavy ultraheavy)
  "The weights that are drawn bold.")

(defun llm-test-probe--color (color frame)
  "Return the module's number for COLOR in FRAME, or nil for the terminal's own."
  (cond ((or (not (stringp color)) (string-prefix-p "unspecified" color)) nil)
        ((not (display-graphic-p frame)) (tty-color-translate color frame))
        ((color-values color frame)
         ;; The bit above the three bytes tells the number from a terminal's index.
         (let ((number 1))
           (dolist (level (color-values color frame) number)
             (setq number (+ (* number 256) (ash level -8))))))))

(defun llm-test-probe--face-attributes (face frame)
  "Return the module's plist of the attributes that FACE specifies in FRAME."
  (let* ((value (lambda (attribute) (face-attribute face attribute frame t)))
         (switch (lambda (attribute on-p)
                   (let ((given (funcall value attribute)))
                     (cond ((memq given '(unspecified reset)) nil)
                           ((not (funcall on-p given)) :false)
                           ;; Emacs 28 draws no strike-through on a terminal.
                           ((eq attribute :strike-through)
                            (display-supports-face-attributes-p '(:strike-through t) frame))
                           (t t))))))
    (list :foreground (llm-test-probe--color (funcall value :foreground) frame)
          :background (llm-test-probe--color (funcall value :background) frame)
          :bold (funcall switch :weight
                         (lambda (weight) (memq weight llm-test-probe--bold-weights)))
          :italic (funcall switch :slant (lambda (slant) (not (memq slant '(normal roman r)))))
          :underline (funcall switch :underline #'identity)
          :strike-through (funcall switch :strike-through #'identity)
          :inverse (funcall switch :inverse-video #'identity))))

(defun llm-test-probe--plain (frame)
  "Return the module's plist on how FRAME draws text that has no face."
  (list :style (llm-test-probe--face-attributes 'default frame)
        :dark (eq (frame-parameter frame 'background-mode) 'dark)))

(defun llm-test-probe--named-face (name)
  "Return the face with NAME, or nil if there is none."
  (let ((face (and name (intern-soft name))))
    (and face (facep face) face)))

(provide 'llm-test-probe-faces)
;;; llm-test-probe-faces.el ends here
