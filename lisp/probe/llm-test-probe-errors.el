;;; llm-test-probe-errors.el --- Notice errors in the child  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; Runs in the child.  Every error passes `signal-hook-function', where the
;; kind of handler that is going to get it decides whether it counts:
;;
;; - One that lets the debugger in.  Those are the command loop's, and those
;;   for timers, processes and whatever else Emacs demotes.  The error counts.
;; - The same, but the handler may be the package's.  It counts if it is then
;;   logged, as by `with-demoted-errors', or reaches the command loop.
;; - Any other.  The package has handled it, unless Emacs then reports it in
;;   the log or in a warning, as for command hooks, redisplay and Flymake.
;;
;; Threads keep their error, and neither a warning nor a call of the debugger
;; needs a signal, so those three are noted apart.

;;; Code:

(require 'llm-test-probe-backtrace "probe/llm-test-probe-backtrace")
(require 'llm-test-probe-blame "probe/llm-test-probe-blame")
(require 'llm-test-probe-interrupt "probe/llm-test-probe-interrupt")
(require 'llm-test-probe-log "probe/llm-test-probe-log")
(require 'llm-test-probe-print "probe/llm-test-probe-print")
(require 'llm-test-probe-refusals "probe/llm-test-probe-refusals")
(require 'llm-test-probe-trial "probe/llm-test-probe-trial")

(defvar llm-test-probe--signals nil
  "The latest signals, newest first, as plists.
Each has its :problem and :frames, the sources that were :loading, whether it is
:demotable, and the :text that Emacs gave it once there is one.")

(defconst llm-test-probe--signals-kept 8
  "How many signals to keep.  Cleaning up after an error may raise a few more.")

(defvar llm-test-probe--errors nil
  "The signals that count, since the last report, newest first.")

(defvar llm-test-probe--thread-error nil
  "The error of a thread that was noted last.")

;;;; Signals

(defun llm-test-probe--quit-p (symbol)
  "Return non-nil if the signal SYMBOL is a quit."
  (and (symbolp symbol) (memq 'quit (get symbol 'error-conditions))))

(defun llm-test-probe--declaring-option-p ()
  "Return non-nil if the signal in hand is how `defcustom' finds an option unset.
Loading Magit or Org makes over a thousand of those, and Emacs handles each."
  (and (eq (cadr (backtrace-frame 1 #'llm-test-probe--on-signal)) 'default-toplevel-value)
       (memq (cadr (backtrace-frame 2 #'llm-test-probe--on-signal))
             '(custom-initialize-reset custom-initialize-default custom-initialize-set))))

(defun llm-test-probe--on-signal (symbol &optional data)
  "Note the signal of SYMBOL with DATA, and which kind of handler awaits it.
Since Emacs 30, SYMBOL may be a whole error object that is signalled again."
  (let ((signal-hook-function nil)
        (problem (if (consp symbol) symbol (cons symbol data)))
        ;; The signal may be that there is no room left.
        (max-lisp-eval-depth (+ max-lisp-eval-depth 200)))
    (with-no-warnings
      (let ((max-specpdl-size (+ (if (< emacs-major-version 29) max-specpdl-size 0) 1000)))
        (cond ((llm-test-probe--quit-p (car problem)) (llm-test-probe--note-quit))
              ((not (llm-test-probe--declaring-option-p))
               (llm-test-probe--note-signal problem (lambda () (signal symbol data)))))))))

(defun llm-test-probe--note-signal (problem signal-again)
  "Keep the error PROBLEM, and return only if it may be debugged.
The function SIGNAL-AGAIN signals it in the way that the package did."
  (llm-test-probe--read-log)
  (llm-test-probe--keep-log #'llm-test-probe--read-log)
  (let ((noted (or (and (cdr problem) (llm-test-probe--find-signal problem))
                   (llm-test-probe--add-signal problem
                                               (backtrace-frames #'llm-test-probe--on-signal))))
        ;; Code that binds the debugger, as ERT does, handles its errors there.
        (own-debugger (not (eq debugger (default-toplevel-value 'debugger)))))
    (when (and (not (llm-test-probe--log-whole-p))
               (llm-test-probe--called-back-p (plist-get noted :frames)))
      (llm-test-probe--overrule-log-binding))
    (llm-test-probe--try-handler signal-again #'llm-test-probe--on-signal)
    (plist-put noted :demotable t)
    (llm-test-probe--overrule-log-binding)
    (unless own-debugger
      ;; Emacs is about to enter the debugger if `debug-on-error' says so.
      (llm-test-probe--take-debugger)
      (unless (llm-test-probe--debug-handler-p (backtrace-frames #'llm-test-probe--on-signal))
        (llm-test-probe--count noted)))))

(defun llm-test-probe--add-signal (problem frames)
  "Keep PROBLEM, which was signalled in FRAMES, and return its plist."
  (let ((last (nthcdr llm-test-probe--signals-kept llm-test-probe--signals)))
    (when last (setcdr last nil)))
  (llm-test-probe--note-refusing-signal problem frames)
  (car (push (list :problem problem :frames frames
                   :loading (and load-in-progress (llm-test-probe--sources-in-hand frames))
                   :thread (and (featurep 'threads) (not (eq (current-thread) main-thread))))
             llm-test-probe--signals)))

(defun llm-test-probe--find-signal (problem)
  "Return the plist of the latest signal of PROBLEM, if it is still kept."
  (let ((signals llm-test-probe--signals))
    (while (and signals
                (let ((kept (plist-get (car signals) :problem)))
                  (not (and (eq (car kept) (car problem)) (eq (cdr kept) (cdr problem))))))
      (pop signals))
    (car signals)))

(defun llm-test-probe--count (noted &optional text)
  "Count the signal NOTED as an error.  TEXT is what Emacs says of it."
  (when text
    (plist-put noted :text text)
    (setq llm-test-probe--signals (delq noted llm-test-probe--signals)))
  (unless (or (memq noted llm-test-probe--errors) (nthcdr 100 llm-test-probe--errors))
    (push noted llm-test-probe--errors)))

;;;; What Emacs makes of them

(defun llm-test-probe--read-log (&rest _)
  "Count the kept signals that have been logged since the last call.
This runs at each signal, so a line can only be of the latest of its symbol."
  (let ((text (llm-test-probe--new-log-text))
        symbols)
    (dolist (noted (and text (copy-sequence llm-test-probe--signals)))
      (let* ((symbol (car (plist-get noted :problem)))
             (line (and (not (memq symbol symbols))
                        (llm-test-probe--reporting-line noted text))))
        (push symbol symbols)
        (when line
          (llm-test-probe--count noted line))))))

(defun llm-test-probe--count-problem (problem text)
  "Count PROBLEM, which a handler has caught, as an error with TEXT."
  (llm-test-probe--count (or (llm-test-probe--find-signal problem) (list :problem problem)) text))

(defun llm-test-probe--note-shown-error (problem &optional context &rest _)
  "Count the error PROBLEM, which the command loop shows with CONTEXT."
  (unless (llm-test-probe--quit-p (car problem))
    (llm-test-probe--count-problem problem (concat context (llm-test-probe--describe problem)))))

(defun llm-test-probe--note-debugger (&optional reason problem &rest _)
  "Count that the debugger is entered for REASON, which may be the error PROBLEM."
  (let ((problem (and (eq reason 'error) (consp problem) problem))
        (frames (backtrace-frames #'llm-test-probe--note-debugger)))
    (llm-test-probe--count
     (or (and problem (llm-test-probe--find-signal problem))
         (list :frames frames
               :text (concat "The debugger was entered"
                             (and problem (concat ": " (llm-test-probe--describe problem)))))))))

(defun llm-test-probe--note-warning (type message &optional level &rest _)
  "Count the warning MESSAGE of TYPE if it is an error.
It is one if that is its LEVEL, or if Emacs tells in it of the package's error."
  (let ((frames (backtrace-frames #'llm-test-probe--note-warning))
        (text (format "Error (%s): %s" (or (car-safe type) type) message))
        (signals llm-test-probe--signals))
    (if (memq level '(:error :emergency))
        (llm-test-probe--count (list :frames frames) text)
      (while (and signals (not (llm-test-probe--warning-reports-p (car signals) text frames)))
        (pop signals))
      (when (and signals (not (memq (car signals) llm-test-probe--errors)))
        (llm-test-probe--count (car signals) text)))))

(defun llm-test-probe--note-thread-error ()
  "Count the error that has ended a thread, if there is a new one."
  (let ((problem (and (featurep 'threads) (thread-last-error))))
    (unless (or (null problem) (eq problem llm-test-probe--thread-error)
                (llm-test-probe--quit-p (car problem)))
      (setq llm-test-probe--thread-error problem)
      (let ((noted (or (llm-test-probe--find-signal problem) (list :problem problem))))
        (llm-test-probe--count
         (plist-put noted :thread t)
         (concat "Error in a thread: " (llm-test-probe--describe problem)))))))

;;;; Reporting

(defun llm-test-probe--background-frame-p (frame)
  "Return non-nil if FRAME is a call from a timer, a process or redisplay."
  (let ((function (nth 1 frame))
        (first (car-safe (nth 2 frame))))
    (or (eq function 'timer-event-handler)
        (and (symbolp function) (string-prefix-p "redisplay_internal" (symbol-name function)))
        (and (processp first)
             (memq function (list (process-filter first) (process-sentinel first)))))))

(defun llm-test-probe--describe-error (noted)
  "Return the module's plist for the signal NOTED."
  (let ((frames (plist-get noted :frames)))
    (list :message (or (plist-get noted :text)
                       (llm-test-probe--describe (plist-get noted :problem)))
          :conditions (let ((symbol (car (plist-get noted :problem))))
                        (and (symbolp symbol)
                             (vconcat (mapcar #'symbol-name (get symbol 'error-conditions)))))
          :origin (if (or (plist-get noted :thread)
                          (delq nil (mapcar #'llm-test-probe--background-frame-p frames)))
                      "background"
                    "command")
          :loading (llm-test-probe--place-of-load-error (plist-get noted :loading))
          :backtrace (llm-test-probe--calls frames))))

(defun llm-test-probe--take-errors ()
  "Return a vector of the errors since the last call."
  (llm-test-probe--read-log)
  (llm-test-probe--note-thread-error)
  (llm-test-probe--release-log)
  (let ((errors (nreverse llm-test-probe--errors))
        (signal-hook-function nil))
    (setq llm-test-probe--errors nil
          llm-test-probe--signals nil)
    (vconcat (mapcar #'llm-test-probe--describe-error errors))))

(defun llm-test-probe--watch-errors ()
  "Start to notice errors, or start again if the package has reset a hook."
  (unless (eq signal-hook-function 'edebug-signal)
    (setq signal-hook-function #'llm-test-probe--on-signal))
  (add-function :before (default-value 'command-error-function)
                #'llm-test-probe--note-shown-error))

(setq llm-test-probe--on-debugger #'llm-test-probe--note-debugger)
;; Code may also call the usual debugger by its name.
(advice-add 'debug :before #'llm-test-probe--note-debugger)
(advice-add 'minibuffer-error-function :before #'llm-test-probe--note-shown-error)
(advice-add 'display-warning :before #'llm-test-probe--note-warning)

(provide 'llm-test-probe-errors)
;;; llm-test-probe-errors.el ends here
