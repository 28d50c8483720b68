;;; llm-test-probe-applied.el --- Where a face is applied  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; Runs in the child, and is loaded for the first check that names a face.  Red
;; bold text has all that a bold face has, so cells cannot tell whether that
;; face is among those that were merged.  This collects the text that has it.

;;; Code:

(defun llm-test-probe--has-face-p (value face &optional depth)
  "Return non-nil if VALUE, that of a `face' property, brings FACE in.
It may do so by inheriting, by an alias or by a remapping, DEPTH of which have
been followed."
  (let ((follow (lambda (other) (llm-test-probe--has-face-p other face (1+ (or depth 0))))))
    (cond ((or (not value) (> (or depth 0) 10)) nil)
          ((stringp value) (funcall follow (intern-soft value)))
          ((symbolp value)
           (or (eq value face) (eq value (get face 'face-alias))
               (funcall follow (get value 'face-alias))
               (and (facep value) (funcall follow (face-attribute value :inherit)))
               (let ((remapped (cdr (assq value face-remapping-alist))))
                 (funcall follow (if (proper-list-p remapped) (remq value remapped) remapped)))))
          ((not (proper-list-p value)) nil)
          ((keywordp (car value)) (funcall follow (plist-get value :inherit)))
          (t (delq nil (mapcar follow value))))))

(defun llm-test-probe--strings-in-face (value face is-covered)
  "Return the text that has FACE in VALUE, a string or a `display' property.
IS-COVERED says that VALUE stands in the place of text that has FACE."
  (cond ((stringp value) (llm-test-probe--span-in-face value 0 (length value) face is-covered))
        ((and (proper-list-p value) (not (eq (car value) 'image)))
         (mapconcat (lambda (part) (llm-test-probe--strings-in-face part face is-covered))
                    value ""))))

(defun llm-test-probe--span-in-face (string start end face &optional is-covered)
  "Return the text with FACE from START to END of STRING, or else of this buffer.
IS-COVERED says that all of it has."
  (let (parts)
    (while (< start end)
      (let* ((next (if string
                       (next-property-change start string end)
                     (next-char-property-change start end)))
             (faces (mapcan (lambda (property)
                              (cons (get-text-property start property string)
                                    (mapcar (lambda (overlay) (overlay-get overlay property))
                                            (and (not string) (overlays-at start)))))
                            '(face mouse-face)))
             (has-face (or is-covered (llm-test-probe--has-face-p faces face)))
             (display (get-char-property start 'display string)))
        (unless (invisible-p (get-char-property start 'invisible string))
          (push (llm-test-probe--strings-in-face (get-char-property start 'line-prefix string)
                                                 face nil)
                parts)
          (push (llm-test-probe--strings-in-face display face has-face) parts)
          (when (and has-face (not (stringp display)))
            (push (if string (substring string start next) (buffer-substring start next)) parts)))
        (setq start next)))
    (apply #'concat (nreverse parts))))

(defun llm-test-probe--bars-of (window)
  "Return the texts of the mode line and other bars of WINDOW, with their faces."
  (mapcar (lambda (bar)
            (format-mode-line (or (window-parameter window (car bar)) (symbol-value (car bar)))
                              (cdr bar) window))
          `((tab-line-format . tab-line) (header-line-format . header-line)
            (mode-line-format . ,(cond ((not (eq window (selected-window))) 'mode-line-inactive)
                                       ((facep 'mode-line-active) 'mode-line-active)
                                       (t 'mode-line))))))

(defun llm-test-probe--window-text-in-face (window face)
  "Return all text in WINDOW, whose buffer is current, to which FACE is applied."
  (let* ((start (max (window-start window) (point-min)))
         (end (max start (min (or (window-end window) 0) (point-max))))
         (overlay-strings (mapcar (lambda (overlay)
                                    (list (overlay-get overlay 'before-string)
                                          (overlay-get overlay 'after-string)))
                                  (overlays-in start end))))
    (concat (llm-test-probe--span-in-face nil start end face
                                          (llm-test-probe--has-face-p 'default face))
            (llm-test-probe--strings-in-face
             (cons (if (window-minibuffer-p window)
                       (current-message)
                     (llm-test-probe--bars-of window))
                   overlay-strings)
             face nil))))

(defun llm-test-probe--tab-bar-text-in-face (face)
  "Return all text on the tab bar to which FACE is applied."
  (let (labels)
    (map-keymap (lambda (_key item) (push (and (eq (car-safe item) 'menu-item) (cadr item)) labels))
                (or (lookup-key global-map [tab-bar]) '(keymap)))
    (llm-test-probe--strings-in-face (nreverse labels) face
                                     (llm-test-probe--has-face-p 'tab-bar face))))

(defun llm-test-probe--faces-of (text)
  "Return a vector of the names of the faces that are applied to TEXT in a window.
A face is left out if another of those brings it in."
  (let (faces)
    (dolist (window (window-list nil t))
      (with-current-buffer (window-buffer window)
        (dolist (face (remq 'default (face-list)))
          (when (string-search text (llm-test-probe--window-text-in-face window face))
            (push face faces)))))
    (vconcat (mapcan (lambda (face)
                       (and (not (llm-test-probe--has-face-p (remq face faces) face))
                            (list (symbol-name face))))
                     (delete-dups faces)))))

(provide 'llm-test-probe-applied)
;;; llm-test-probe-applied.el ends here
