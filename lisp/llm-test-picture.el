;;; llm-test-picture.el --- Draw a child's screen for llm-test  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; Puts a child's screen into a buffer, in its colours.

;;; Code:

(require 'seq)

(defun llm-test--draw-span (span)
  "Insert the plist SPAN in its colours, which Emacs chose for a light terminal."
  (insert (propertize (plist-get span :text) 'face
                      (list :foreground (or (plist-get span :foreground) "#000000")
                            :background (or (plist-get span :background) "#ffffff")
                            :weight (if (plist-get span :bold) 'bold 'normal)
                            :slant (if (plist-get span :italic) 'italic 'normal)
                            :underline (plist-get span :underline)
                            :strike-through (plist-get span :strike-through)
                            :inverse-video (plist-get span :inverse)))))

(defun llm-test--picture-width (picture)
  "Return the number of columns of the widest row of PICTURE."
  (let ((width-of (lambda (row)
                    (string-width (mapconcat (lambda (span) (plist-get span :text)) row "")))))
    (apply #'max 0 (mapcar width-of (plist-get picture :rows)))))

(defun llm-test--draw (picture window &optional cursor)
  "Replace the text of this buffer with PICTURE, to fit WINDOW if that is non-nil.
With CURSOR, mark the child's cursor.  Return the position of that."
  (let* ((inhibit-read-only t)
         (rows (append (plist-get picture :rows) nil))
         (place (plist-get picture :cursor))
         (excess (if window (- (length rows) (window-body-height window)) 0))
         (number -1)
         (position 1))
    (erase-buffer)
    (dolist (row rows)
      (setq number (1+ number))
      ;; Blank rows make way, so that a short window still has the echo area.
      (if (and (> excess 0) (/= number (aref place 0)) (<= (length row) 1)
               (seq-every-p (lambda (span) (string-match-p "\\` *\\'" (plist-get span :text))) row)
               (looking-back "^ *\n" (line-beginning-position 0)))
          (setq excess (1- excess))
        (mapc #'llm-test--draw-span row)
        (when (= number (aref place 0))
          (setq position (save-excursion (move-to-column (aref place 1)) (point))))
        (insert "\n")))
    (when (and cursor (< position (point-max)))
      (add-face-text-property position (1+ position) '(:inverse-video t)))
    position))

(provide 'llm-test-picture)
;;; llm-test-picture.el ends here
