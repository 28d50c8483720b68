;;; llm-test-probe-faults.el --- Notice errors and break loops in the child  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; Runs in the child.  Collects the Lisp errors that a person would see only
;; for a moment, and turns the module's SIGUSR2 into a backtrace and a quit.

;;; Code:

(require 'llm-test-probe-eval)

(defvar llm-test-probe--errors nil
  "Messages of the errors since the last report, newest first.")

(defvar llm-test-probe--log-position (make-marker)
  "How far the message log has been searched for errors.")

(defvar llm-test-probe--backtrace nil
  "Where the module interrupted the child, until that is reported.")

(defun llm-test-probe--note-error (problem &optional context &rest _)
  "Note the error PROBLEM, which the command loop got in CONTEXT."
  (unless (memq 'quit (get (car problem) 'error-conditions))
    (push (concat context (llm-test-probe--describe problem))
          llm-test-probe--errors)))

(defun llm-test-probe--take-errors ()
  "Return a vector of the errors since the last call."
  ;; Emacs catches the errors of timers and hooks, and only logs them.
  (with-current-buffer (messages-buffer)
    (save-excursion
      (goto-char (if (marker-buffer llm-test-probe--log-position)
                     llm-test-probe--log-position
                   (point-min)))
      (while (re-search-forward
              (concat "^\\(Error \\(?:running timer\\|during redisplay\\|in [^ \n]+ (\\)"
                      ".*?\\)\\(?: \\[[0-9]+ times]\\)?$")
              nil t)
        (push (match-string-no-properties 1) llm-test-probe--errors))
      (set-marker llm-test-probe--log-position (point-max))))
  (prog1 (vconcat (delete-dups (nreverse llm-test-probe--errors)))
    (setq llm-test-probe--errors nil)))

(defun llm-test-probe--frames ()
  "Return the innermost calls of the backtrace, one to a line."
  (let (lines)
    (mapbacktrace
     (lambda (evaluated function arguments _flags)
       (when (and evaluated (symbolp function) (< (length lines) 25)
                  (not (eq function 'ignore))
                  (not (string-prefix-p "llm-test-probe-" (symbol-name function))))
         (push (format "  %s%s" function
                       (if arguments (llm-test-probe--print arguments 60) "()"))
               lines)))
     #'llm-test-probe--frames)
    (mapconcat #'identity (nreverse lines) "\n")))

(defun llm-test-probe--break (stop)
  "Note the backtrace, call STOP and leave the code that is running."
  (let ((again llm-test-probe--backtrace))
    (setq debug-on-quit nil debug-on-next-call nil quit-flag nil)
    (setq llm-test-probe--backtrace (or again (llm-test-probe--frames)))
    (funcall stop)
    ;; A quit makes Emacs drop a hook function that loops, but can be caught.
    (if again (top-level) (signal 'quit nil))))

(defun llm-test-probe--watch-faults (flag stop)
  "Start to collect errors and to answer interruptions.
The file FLAG exists while the module interrupts, and then STOP is called."
  (add-function :before (default-value 'command-error-function)
                #'llm-test-probe--note-error)
  (advice-add 'minibuffer-error-function :before #'llm-test-probe--note-error)
  ;; SIGUSR2 enters the debugger at the next call.  This makes sure of
  ;; one before a handler of the quit unwinds the stack.
  (setq signal-hook-function #'ignore)
  (setq debugger (lambda (&rest arguments)
                   (if (file-exists-p flag)
                       (llm-test-probe--break stop)
                     (apply #'debug arguments)))))

(provide 'llm-test-probe-faults)
;;; llm-test-probe-faults.el ends here
