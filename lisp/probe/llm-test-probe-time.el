;;; llm-test-probe-time.el --- Letting time pass at once  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; Runs in the child, and is loaded when time is first skipped.  Goes from one
;; timer to the next, and lets Emacs itself run each.  Under `now' the clock is
;; moved on.  Otherwise the timers are moved nearer, and what Emacs works out
;; from the clock for its timers is corrected by the time that was skipped.

;;; Code:

(require 'llm-test-probe-input "probe/llm-test-probe-input")
(require 'llm-test-probe-trial "probe/llm-test-probe-trial")
(require 'llm-test-probe-wire "probe/llm-test-probe-wire")

(defvar llm-test-probe--reply)

(defconst llm-test-probe--most-runs 3600
  "How often one function's timers run in a skip, before a last run at its end.")

(defconst llm-test-probe--most-leaps 10000
  "The same for all timers together, since a timer may start others without end.")

(defvar llm-test-probe--moved-idle-timers nil
  "A list of (TIMER OWN-TIME . MOVED-TIME) for each idle timer that has been moved.")

(defvar llm-test-probe--skipped-seconds 0
  "By how much the timers have been moved in all.")

(defvar llm-test-probe--skipped-idle-seconds 0
  "By how much the idle timers have been moved in this period of idleness.")

(defun llm-test-probe--clock-file ()
  "Return the file with the offset of the child's clock, if the test has `now'."
  (let ((file (expand-file-name "clock" llm-test-probe--folder))
        (file-name-handler-alist nil))
    (and (file-exists-p file) file)))

(defun llm-test-probe--move-clock (file seconds)
  "Add SECONDS to the offset in FILE, which libfaketime reads for every time."
  (let* ((file-name-handler-alist nil)
         (offset (with-current-buffer (get-buffer-create " llm-test" t)
                   (insert-file-contents-literally file)
                   (prog1 (string-to-number (buffer-string)) (erase-buffer))))
         (new (concat file ".new")))
    (llm-test-probe--write (format "%+.6f" (+ offset seconds)) new)
    (rename-file new file t)))

(defun llm-test-probe--sort-timers ()
  "Put the timers in the order of their times again, on which Emacs relies."
  (setq timer-list (sort timer-list #'timer--time-less-p)
        timer-idle-list (sort timer-idle-list #'timer--time-less-p)))

(defun llm-test-probe--restore-idle-timers ()
  "Give the idle timers their own delays again, unless they have been set anew."
  (dolist (moved llm-test-probe--moved-idle-timers)
    (when (time-equal-p (timer--time (car moved)) (cddr moved))
      (timer-inc-time (car moved) (time-subtract (cadr moved) (cddr moved)))))
  (setq llm-test-probe--moved-idle-timers nil
        llm-test-probe--skipped-idle-seconds 0
        llm-test-probe--before-event #'ignore)
  (llm-test-probe--sort-timers))

(defun llm-test-probe--move-idle-timer (timer &rest _)
  "Have the idle TIMER come sooner by the idleness that has been skipped."
  (let* ((moved (assq timer llm-test-probe--moved-idle-timers))
         (time (timer--time timer))
         (own (if (and moved (time-equal-p time (cddr moved))) (cadr moved) time))
         (wanted (max 0 (- (float-time own) llm-test-probe--skipped-idle-seconds))))
    (when (> llm-test-probe--skipped-idle-seconds 0)
      (timer-inc-time timer (time-subtract wanted time))
      (setq llm-test-probe--moved-idle-timers
            (cons `(,timer ,own . ,(timer--time timer))
                  (delq moved llm-test-probe--moved-idle-timers))))))

(defun llm-test-probe--idle-time ()
  "Return what `current-idle-time' does, with the idleness that has been skipped."
  (let ((real (funcall llm-test-probe--real-idle-time)))
    (and real (time-convert (time-add real llm-test-probe--skipped-idle-seconds) 'list))))

(defun llm-test-probe--next-multiple (next-multiple time seconds)
  "Call NEXT-MULTIPLE with TIME and SECONDS, on a clock that the skips have moved.
On the real clock, a timer for each whole minute would find the same one again."
  (let ((skipped llm-test-probe--skipped-seconds))
    (time-subtract (funcall next-multiple (time-add time skipped) seconds) skipped)))

(defun llm-test-probe--move-timers (seconds)
  "Have every timer come SECONDS sooner."
  (unless (advice-member-p #'llm-test-probe--move-idle-timer 'timer-activate-when-idle)
    (advice-add 'timer-activate-when-idle :before #'llm-test-probe--move-idle-timer)
    (advice-add 'timer-next-integral-multiple-of-time :around #'llm-test-probe--next-multiple)
    (llm-test-probe--replace-primitive 'current-idle-time #'llm-test-probe--idle-time))
  (setq llm-test-probe--skipped-seconds (+ llm-test-probe--skipped-seconds seconds)
        llm-test-probe--skipped-idle-seconds (+ llm-test-probe--skipped-idle-seconds seconds)
        llm-test-probe--before-event #'llm-test-probe--restore-idle-timers)
  (dolist (timer timer-list)
    (timer-inc-time timer (- seconds)))
  (mapc #'llm-test-probe--move-idle-timer timer-idle-list)
  (llm-test-probe--sort-timers))

(defun llm-test-probe--first-timer (seconds runs is-exhausted)
  "Return (SECONDS-LEFT . TIMER) for the first timer within SECONDS, if any.
RUNS is a table of how often each function has run.  A timer that has had its
runs, or any if IS-EXHAUSTED, is put off until SECONDS have passed."
  (let (first)
    (dolist (due (append (llm-test-probe--timers-due timer-list (float-time) seconds)
                         (and (current-idle-time) (llm-test-probe--idle-timers-due seconds))))
      (cond ((or is-exhausted
                 (>= (gethash (llm-test-probe--timer-slot 'timer--function (cdr due)) runs 0)
                     llm-test-probe--most-runs))
             (when (memq (cdr due) timer-list)
               (timer-inc-time (cdr due) (- seconds (car due)))
               (llm-test-probe--sort-timers)
               (puthash 'is-bounded t runs)))
            ((or (not first) (< (car due) (car first))) (setq first due))))
    first))

(defun llm-test-probe--skip-remarks (has-clock is-bounded)
  "Return what the user should know of a skip.
HAS-CLOCK says that the clock has moved, and IS-BOUNDED that runs were left out."
  (string-trim
   (concat (and (not has-clock) "Timers have moved, but not the clock: the spec has no `now`. ")
           (and is-bounded (format "A repeating timer ran at most %d times, and once at the end."
                                   llm-test-probe--most-runs)))))

(defun llm-test-probe--skip-queue (seconds)
  "Return the queue that lets SECONDS pass."
  (let ((clock (llm-test-probe--clock-file))
        (runs (make-hash-table :test #'eq))
        (leaps 0)
        ;; The real time that the timers take counts, so a slow machine skips no more.
        (end (+ (float-time) seconds)))
    (list
     (cons :step
           (lambda ()
             (let* ((left (max 0 (- end (float-time))))
                    (first (llm-test-probe--first-timer
                            left runs (>= leaps llm-test-probe--most-leaps)))
                    (leap (if first (max 0 (car first)) left)))
               (if clock
                   (llm-test-probe--move-clock clock leap)
                 (llm-test-probe--move-timers leap)
                 (setq end (- end leap)))
               (if (not first)
                   (let ((remarks (llm-test-probe--skip-remarks
                                   clock (gethash 'is-bounded runs))))
                     (setq llm-test-probe--reply (list :kind "value" :text remarks))
                     nil)
                 (let ((function (llm-test-probe--timer-slot 'timer--function (cdr first))))
                   (puthash function (1+ (gethash function runs 0)) runs))
                 (setq leaps (1+ leaps))
                 0)))))))

(provide 'llm-test-probe-time)
;;; llm-test-probe-time.el ends here
