;;; llm-test-probe-steady.el --- The same luck and time in each child  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; Runs in the child, while two revisions are compared.  The clock itself goes
;; on, since timers need it.  But each moment of the child's life is shown as
;; one time, which is the same in all children.

;;; Code:

(require 'llm-test-probe-trial "probe/llm-test-probe-trial")

(defvar llm-test-probe--folder)

(defvar llm-test-probe--commands-seeded 0
  "How many commands have got a seed for `random'.")

(defun llm-test-probe--seed-command (&rest _)
  "Give the next command its own seed, whatever numbers the last ones have taken."
  (random (format "llm-test %d" (setq llm-test-probe--commands-seeded
                                      (1+ llm-test-probe--commands-seeded)))))

(defun llm-test-probe--steady-time (time birth shown)
  "Return SHOWN if TIME lies between BIRTH and now, and otherwise TIME."
  (let ((seconds (ignore-errors (float-time time))))
    (if (and seconds (<= birth seconds (float-time))) shown time)))

(defun llm-test-probe--show-steady-time (function index birth shown)
  "Have the primitive FUNCTION show its argument at INDEX as a steady time.
BIRTH and SHOWN are as for `llm-test-probe--steady-time'."
  (let ((primitive (symbol-function function)))
    (llm-test-probe--replace-primitive
     function
     (lambda (&rest arguments)
       (let ((all (append arguments (make-list (max 0 (- (1+ index) (length arguments))) nil))))
         (setf (nth index all) (llm-test-probe--steady-time (nth index all) birth shown))
         (apply primitive all))))))

(defun llm-test-probe--begin-comparing (shown)
  "Seed `random', and show the child's time as SHOWN, in seconds since the epoch."
  (let ((random (symbol-function 'random))
        ;; The child's files were written a moment before it was set up.
        (birth (- (float-time) 30)))
    (llm-test-probe--replace-primitive
     'random (lambda (&optional limit) (funcall random (and (not (eq limit t)) limit))))
    (llm-test-probe--seed-command)
    (advice-add 'command-execute :before #'llm-test-probe--seed-command)
    ;; With `now' in the spec, the clock starts at that time.
    (when (file-exists-p (expand-file-name "clock" llm-test-probe--folder))
      (setq shown (* 60 (floor (float-time) 60))))
    (pcase-dolist (`(,function ,index)
                   '((format-time-string 1) (current-time-string 0) (decode-time 0)))
      (llm-test-probe--show-steady-time function index birth shown))))

(provide 'llm-test-probe-steady)
;;; llm-test-probe-steady.el ends here
