;;; llm-test-probe-print.el --- Print values in the child  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; Runs in the child.  A value may be circular or huge, and the package may
;; have changed the printer's settings.

;;; Code:

(defun llm-test-probe--print (value limit)
  "Return the first LIMIT characters of VALUE as `prin1' prints it by default."
  (let ((print-length nil) (print-level nil) (print-circle nil)
        (print-quoted t) (print-gensym nil) (print-escape-newlines nil)
        (print-escape-control-characters nil) (print-escape-multibyte nil)
        (print-escape-nonascii t) (print-integers-as-characters nil)
        (float-output-format nil)
        (count 0) characters)
    (catch 'llm-test-probe--full
      ;; Printing signals on a structure that is nested too deeply.
      (ignore-errors
        (prin1 value (lambda (character)
                       (push character characters)
                       (when (>= (setq count (1+ count)) limit)
                         (throw 'llm-test-probe--full nil))))))
    (concat (nreverse characters))))

(defun llm-test-probe--describe (problem)
  "Return the message of the error PROBLEM, kept short."
  (let* ((print-length 20)
         (print-level 6)
         ;; Code may signal with something that is no symbol.
         (text (or (ignore-errors (error-message-string problem))
                   (llm-test-probe--print problem 5000))))
    (substring text 0 (min (length text) 5000))))

(provide 'llm-test-probe-print)
;;; llm-test-probe-print.el ends here
