;;; llm-test-probe-scan.el --- Many texts in one child  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; Runs in a child that only studies a package.  A major mode may have a
;; thousand texts in its tests, of which one shows a change.  Here each is
;; fontified and indented with no screen, to find those that are worth a child.

;;; Code:

(require 'llm-test-probe-counters "probe/llm-test-probe-counters")

(defvar llm-test-probe--news-function)

(defun llm-test-probe--look-of-buffer ()
  "Return this buffer's text, and each position from which it is drawn otherwise."
  (let ((start (point-min))
        runs)
    (while (< start (point-max))
      (let ((look (mapcar (lambda (property) (get-char-property start property))
                          '(face display invisible))))
        ;; Other properties change too, and are not drawn.
        (unless (equal look (cdar runs))
          (push (cons start look) runs))
        (setq start (next-char-property-change start))))
    (cons (buffer-substring-no-properties (point-min) (point-max)) runs)))

(defun llm-test-probe--scan-scene (scene)
  "Return [DIGEST COUNTS] for SCENE, a vector of a text, a mode and some Lisp.
DIGEST stands for how the text looks, and COUNTS are those of what has run."
  (let* ((bindings (mapcar (lambda (code) (cdr (read code))) (aref scene 2)))
         (look (ignore-errors
                 (eval `(dlet ,bindings
                          (with-temp-buffer
                            (insert ,(aref scene 0))
                            (,(intern (aref scene 1)))
                            (unless (derived-mode-p 'text-mode)
                              (indent-region (point-min) (point-max)))
                            (font-lock-ensure)
                            (llm-test-probe--look-of-buffer)))
                       t))))
    (vector (md5 (prin1-to-string look) nil nil 'utf-8-emacs) (llm-test-probe--take-counts))))

(defun llm-test-probe--scan (scenes)
  "Put into the next report what comes of each of the vector SCENES."
  (llm-test-probe--take-counts)
  (let* ((inhibit-interaction t)
         (inhibit-message t)
         (signal-hook-function nil)
         (results (vconcat (mapcar #'llm-test-probe--scan-scene scenes))))
    (setq llm-test-probe--news-function (lambda () results))))

(provide 'llm-test-probe-scan)
;;; llm-test-probe-scan.el ends here
