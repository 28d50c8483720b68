;;; llm-test-probe-faults.el --- Errors and loops in the child  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; Runs in the child.  Collects the Lisp errors that a person would see only
;; for a moment, and turns the module's SIGUSR2 into a backtrace and a quit.

;;; Code:

(require 'llm-test-probe-eval "probe/llm-test-probe-eval")

(defvar llm-test-probe--errors nil
  "Messages of the errors since the last report, newest first.")

(defvar llm-test-probe--log-position (make-marker)
  "How far the message log has been searched for errors.")

(defvar llm-test-probe--backtrace nil
  "Where the module interrupted the child, until that is reported.")

(defvar llm-test-probe--interrupt-file nil
  "The file that exists while the module interrupts.")

(defvar llm-test-probe--on-interrupt #'ignore
  "The function to call when the child has been interrupted.")

(defvar llm-test-probe--usual-debugger nil
  "The debugger for everything but an interruption.")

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
    (catch 'enough
      (mapbacktrace
       (lambda (evaluated function arguments _flags)
         (when (or (memq function '(llm-test-probe--run llm-test-probe--set-up))
                   (= (length lines) 25))
           (throw 'enough nil))
         (when (and evaluated (not (memq function '(ignore apply funcall llm-test-probe--debugger
                                                           llm-test-probe--note-pause))))
           (push (format "  %s%s" (if (symbolp function) function "lambda")
                         (if arguments (llm-test-probe--print arguments 60) "()"))
                 lines)))
       #'llm-test-probe--debugger))
    (mapconcat #'identity (nreverse lines) "\n")))

(defun llm-test-probe--debugger (&rest arguments)
  "Leave the running code if the module has interrupted it.
Otherwise call the usual debugger with ARGUMENTS."
  (if (not (file-exists-p llm-test-probe--interrupt-file))
      (apply llm-test-probe--usual-debugger arguments)
    (let ((again llm-test-probe--backtrace))
      (setq debug-on-quit nil debug-on-next-call nil quit-flag nil)
      (setq llm-test-probe--backtrace (or again (llm-test-probe--frames)))
      (funcall llm-test-probe--on-interrupt)
      ;; A quit makes Emacs drop a hook function that loops, but can be caught.
      (if again (top-level) (signal 'quit nil)))))

(defun llm-test-probe--take-debugger ()
  "Have SIGUSR2 lead to the probe's debugger, whatever a package has set."
  (unless (eq debugger #'llm-test-probe--debugger)
    (setq llm-test-probe--usual-debugger debugger
          debugger #'llm-test-probe--debugger))
  (setq debug-on-event 'sigusr2)
  ;; The signal enters the debugger at the next call.  This makes sure of
  ;; one before a handler of the quit unwinds the stack.
  (unless signal-hook-function
    (setq signal-hook-function #'ignore)))

(defun llm-test-probe--collect-errors ()
  "Start to note the errors that reach the command loop."
  (add-function :before command-error-function #'llm-test-probe--note-error)
  (advice-add 'minibuffer-error-function :before #'llm-test-probe--note-error))

(provide 'llm-test-probe-faults)
;;; llm-test-probe-faults.el ends here
