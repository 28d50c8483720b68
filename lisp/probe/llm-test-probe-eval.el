;;; llm-test-probe-eval.el --- Evaluate a test's Lisp in the child  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; Runs in the child.  Reads and evaluates the Lisp of a request, and makes
;; the reply for an error in it.

;;; Code:

(require 'llm-test-probe-errors "probe/llm-test-probe-errors")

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

(defun llm-test-probe--run (forms)
  "Return the last value of FORMS, in the selected window's buffer."
  (set-buffer (window-buffer))
  (let (value)
    (dolist (form forms value)
      (setq value (eval form t)))))

(defun llm-test-probe--run-request (request)
  "Evaluate the :code of REQUEST, and return the last value."
  (llm-test-probe--run (llm-test-probe--read (plist-get request :code))))

(defun llm-test-probe--error-reply (problem &optional prefix)
  "Return the reply for the error PROBLEM, with PREFIX before its message."
  (let ((noted (llm-test-probe--find-signal problem)))
    (list :kind "error"
          :text (concat prefix (llm-test-probe--describe problem))
          :loading (llm-test-probe--place-of-load-error (plist-get noted :loading))
          :backtrace (llm-test-probe--calls (plist-get noted :frames)))))

(defun llm-test-probe--answer (function)
  "Return the reply that FUNCTION returns or throws, or one for its error."
  (catch 'llm-test-probe--answer
    (condition-case problem
        (funcall function)
      ((error quit) (llm-test-probe--error-reply problem)))))

(provide 'llm-test-probe-eval)
;;; llm-test-probe-eval.el ends here
