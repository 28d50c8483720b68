;;; llm-test-probe-interrupt.el --- Break loops in the child  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; Runs in the child.  Turns the module's SIGUSR2 into a backtrace and a quit.
;; The signal enters the debugger at the next call, and the probe's
;; `signal-hook-function' makes sure of one before a handler of the quit
;; unwinds the stack.

;;; Code:

(require 'llm-test-probe-backtrace "probe/llm-test-probe-backtrace")
(require 'llm-test-probe-pending "probe/llm-test-probe-pending")

(defvar llm-test-probe--interruption nil
  "The module's plist on where it interrupted the child, until that is reported.")

(defvar llm-test-probe--interrupt-file nil
  "The file that exists while the module interrupts.")

(defvar llm-test-probe--on-interrupt #'ignore
  "The function to call when the child has been interrupted.")

(defvar llm-test-probe--on-debugger #'ignore
  "The function to call with the debugger's arguments, unless that is interrupting.")

(defvar llm-test-probe--usual-debugger nil
  "The debugger for everything but an interruption.")

(defun llm-test-probe--describe-interruption (frames)
  "Return the module's plist for an interruption in FRAMES."
  (list :backtrace (llm-test-probe--calls frames)
        :in-request (and (memq 'llm-test-probe--run (mapcar #'cadr frames)) t)))

(defun llm-test-probe--cancel-looping-timers (frames)
  "Cancel the timers with the function of the one that FRAMES are running, if any.
Otherwise the next of them would loop before the probe could report."
  (let ((timer (nth 2 (car (delq nil (mapcar (lambda (frame)
                                               (and (eq (cadr frame) 'timer-event-handler) frame))
                                             frames))))))
    (when (timerp (car timer))
      (let ((function (llm-test-probe--timer-slot 'timer--function (car timer))))
        (unless (eq function 'llm-test-probe--tick)
          (cancel-function-timers function))))))

(defun llm-test-probe--note-interruption (frames)
  "Note that the module has interrupted FRAMES, and undo what its signal has set."
  (setq debug-on-quit nil debug-on-next-call nil quit-flag nil)
  (unless llm-test-probe--interruption
    (setq llm-test-probe--interruption (llm-test-probe--describe-interruption frames)))
  (llm-test-probe--cancel-looping-timers frames)
  (funcall llm-test-probe--on-interrupt))

(defun llm-test-probe--note-quit ()
  "Note an interruption if the quit that is being signalled is the module's.
SIGUSR2 asks for both the debugger and a quit.  Where it lands between Emacs's
tests for those two, the quit ends the debugger before that has begun."
  (when (and debug-on-quit (file-exists-p llm-test-probe--interrupt-file))
    (llm-test-probe--note-interruption (backtrace-frames #'llm-test-probe--note-quit))))

(defun llm-test-probe--debugger (&rest arguments)
  "Leave the running code if the module has interrupted it.
Otherwise call the usual debugger with ARGUMENTS."
  (if (not (file-exists-p llm-test-probe--interrupt-file))
      (progn (apply llm-test-probe--on-debugger arguments)
             (apply llm-test-probe--usual-debugger arguments))
    (let ((again llm-test-probe--interruption))
      (llm-test-probe--note-interruption (backtrace-frames #'llm-test-probe--debugger))
      ;; A quit makes Emacs drop a hook function that loops, but can be caught.
      (if again (top-level) (signal 'quit nil)))))

(defun llm-test-probe--take-debugger ()
  "Have SIGUSR2 lead to the probe's debugger, whatever a package has set."
  (unless (eq debugger #'llm-test-probe--debugger)
    (setq llm-test-probe--usual-debugger debugger
          debugger #'llm-test-probe--debugger))
  (setq debug-on-event 'sigusr2))

(provide 'llm-test-probe-interrupt)
;;; llm-test-probe-interrupt.el ends here
