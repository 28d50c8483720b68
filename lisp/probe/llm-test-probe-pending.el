;;; llm-test-probe-pending.el --- The child's pending work  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; Runs in the child.  Tells what Emacs is about to do by itself, both for the
;; moment after a key and for the second after a test's last step.

;;; Code:

(defconst llm-test-probe--horizon 0.05
  "A timer due within these seconds runs before a person's next key or glance.")

(defconst llm-test-probe--last-look-seconds 1.0
  "How far ahead the last look goes.")

(defvar llm-test-probe--last-look-end nil
  "The time at which the last look ends, once it has begun.")

(defvar llm-test-probe--early-timers nil
  "The idle timers that the last look may run ahead of their time.")

(defconst llm-test-probe--real-idle-time (symbol-function 'current-idle-time)
  "The primitive that tells the idle time by which Emacs runs its idle timers.
Under its own name, it includes the time that has been skipped.")

(defun llm-test-probe--timer-slot (accessor timer)
  "Return ACCESSOR of TIMER.  Inline, it would load `cl-macs' into the child."
  (funcall accessor timer))

(defun llm-test-probe--timers-due (timers now seconds)
  "Return (SECONDS-LEFT . TIMER) for those of TIMERS that are due within SECONDS.
NOW is the time on their clock."
  (let (due)
    (dolist (timer timers (nreverse due))
      (let ((left (- (float-time (timer--time timer)) now)))
        (unless (or (>= left seconds)
                    (llm-test-probe--timer-slot 'timer--triggered timer)
                    (memq (llm-test-probe--timer-slot 'timer--function timer)
                          '(llm-test-probe--tick undo-auto--boundary-timer)))
          (push (cons left timer) due))))))

(defun llm-test-probe--idle-timers-due (seconds)
  "Return (SECONDS-LEFT . TIMER) for the idle timers that are due within SECONDS."
  (llm-test-probe--timers-due timer-idle-list
                              (float-time (or (funcall llm-test-probe--real-idle-time) 0))
                              seconds))

(defun llm-test-probe--next-timer ()
  "Return the seconds until a timer that is about to run, if there is one.
Timers that repeat by the clock do not count, since they never end."
  (let ((waits (mapcar #'car (llm-test-probe--idle-timers-due llm-test-probe--horizon))))
    (dolist (due (llm-test-probe--timers-due timer-list (float-time) llm-test-probe--horizon))
      (unless (llm-test-probe--timer-slot 'timer--repeat-delay (cdr due))
        (push (car due) waits)))
    (and waits (max 0 (apply #'min waits)))))

(defun llm-test-probe--working-process-p (process)
  "Return non-nil if PROCESS may yet call a filter or a sentinel of the package."
  (not (or (eq (process-status process) 'listen)
           ;; The server's connection to a client that has a frame.
           (and (memq process (bound-and-true-p server-clients)) (process-get process 'frame))
           (string-prefix-p " llm-test" (process-name process)))))

(defun llm-test-probe--has-subprocesses-p ()
  "Return t if a program runs that the package has started."
  (let (found)
    (dolist (process (process-list) found)
      (when (and (eq (process-type process) 'real) (llm-test-probe--working-process-p process))
        (setq found t)))))

(defun llm-test-probe--works-aside-p ()
  "Return non-nil if a process or another thread may act at any time."
  (or (memq t (mapcar #'llm-test-probe--working-process-p (process-list)))
      (and (featurep 'threads) (cdr (all-threads)))))

(defun llm-test-probe--begin-last-look ()
  "Start the last look's second."
  (setq llm-test-probe--last-look-end (+ (float-time) llm-test-probe--last-look-seconds)
        llm-test-probe--early-timers
        (mapcar #'cdr (llm-test-probe--idle-timers-due llm-test-probe--last-look-seconds))))

(defun llm-test-probe--pending-work (pause-end)
  "Return what the last look still has to see: nil, `wait', or an idle timer.
PAUSE-END is the time at which the `sit-for' in progress ends, if there is one.
Eldoc and others always have an idle timer pending.  When only those are left,
the caller runs them at once, so that a test does not pay for their delays."
  (let* ((left (- llm-test-probe--last-look-end (float-time)))
         (idle (and (current-idle-time) (mapcar #'cdr (llm-test-probe--idle-timers-due left)))))
    (cond ((<= left 0) nil)
          ((or (llm-test-probe--timers-due timer-list (float-time) left)
               (llm-test-probe--works-aside-p)
               (and pause-end (< pause-end llm-test-probe--last-look-end)))
           'wait)
          ((memq (car idle) llm-test-probe--early-timers) (car idle))
          (idle 'wait))))

(defun llm-test-probe--run-idle-timer (timer)
  "Run the idle TIMER as Emacs would, once in this period of idleness."
  (setq llm-test-probe--early-timers (delq timer llm-test-probe--early-timers))
  (aset timer 0 t)
  (timer-event-handler timer))

(provide 'llm-test-probe-pending)
;;; llm-test-probe-pending.el ends here
