;;; llm-test-probe-eval.el --- Evaluate a test's Lisp in the child  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; Runs in the child.  Reads, evaluates and prints the Lisp of set-up and
;; of `eval-elisp'.

;;; Code:

(defun llm-test-probe--read (code)
  "Return the list of forms in the string CODE."
  (let ((position 0) forms)
    (while (progn
             (string-match "\\(?:[ \t\n\r\f]+\\|;.*\\)*" code position)
             (< (match-end 0) (length code)))
      (let ((read (condition-case nil
                      (read-from-string code position)
                    (end-of-file
                     (error "A parenthesis or a string is left open")))))
        (push (car read) forms)
        (setq position (cdr read))))
    (nreverse forms)))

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
         (text (error-message-string problem)))
    (substring text 0 (min (length text) 5000))))

(defun llm-test-probe--run (forms)
  "Evaluate FORMS in the selected window's buffer, and return the last value."
  (set-buffer (window-buffer))
  (let (value)
    (dolist (form forms value)
      (setq value (eval form t)))))

(defun llm-test-probe--answer (function)
  "Return the reply that FUNCTION returns, or one for the error that it signals."
  (condition-case problem
      (funcall function)
    ((error quit) (list :kind "error" :text (llm-test-probe--describe problem)))))

(defun llm-test-probe--set-up (request)
  "Set the child up as REQUEST asks, or signal an error that names the part."
  (setq load-path (append (plist-get request :load-path-front)
                          load-path
                          (plist-get request :load-path-back)
                          nil))
  (mapc (lambda (part)
          (condition-case problem
              (if (plist-get part :feature)
                  (require (intern (plist-get part :feature)))
                (dolist (form (llm-test-probe--read (plist-get part :code)))
                  (eval form t)))
            (error (error "%s: %s" (or (plist-get part :origin) "requires")
                          (llm-test-probe--describe problem)))))
        (plist-get request :parts))
  nil)

(provide 'llm-test-probe-eval)
;;; llm-test-probe-eval.el ends here
