;;; llm-test-probe.el --- The part of llm-test that runs in the child  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; Opens the child's frame, carries out one request at a time, and reports
;; once Emacs has dealt with it, has drawn the result and waits for input.
;; The probe's files load no library, so that a package which forgets to
;; require one fails here as it does for its users.  They name each other from
;; the folder above, which alone is on the load path when a package is compiled.

;;; Code:

(require 'llm-test-probe-errors "probe/llm-test-probe-errors")
(require 'llm-test-probe-eval "probe/llm-test-probe-eval")
(require 'llm-test-probe-evidence "probe/llm-test-probe-evidence")
(require 'llm-test-probe-faces "probe/llm-test-probe-faces")
(require 'llm-test-probe-frames "probe/llm-test-probe-frames")
(require 'llm-test-probe-input "probe/llm-test-probe-input")
(require 'llm-test-probe-interrupt "probe/llm-test-probe-interrupt")
(require 'llm-test-probe-layout "probe/llm-test-probe-layout")
(require 'llm-test-probe-pending "probe/llm-test-probe-pending")
(require 'llm-test-probe-set-up "probe/llm-test-probe-set-up")
(require 'llm-test-probe-wire "probe/llm-test-probe-wire")

(autoload 'llm-test-probe--faces-of "probe/llm-test-probe-applied")
(autoload 'llm-test-probe--focus-queue "probe/llm-test-probe-focus")
(autoload 'llm-test-probe--mouse-queue "probe/llm-test-probe-mouse")
(autoload 'llm-test-probe--open-frame-queue "probe/llm-test-probe-client")
(autoload 'llm-test-probe--open-terminal "probe/llm-test-probe-terminal")
(autoload 'llm-test-probe--skip-queue "probe/llm-test-probe-time")
(autoload 'llm-test-probe--start-x "probe/llm-test-probe-x")
(autoload 'llm-test-probe--tell-of-focus "probe/llm-test-probe-focus")
(autoload 'llm-test-probe--terminal-sends "probe/llm-test-probe-focus")

(declare-function llm-test-probe--bitmap-name "llm-test-probe-x")
(declare-function llm-test-probe--export "llm-test-probe-x")

(declare-function native-elisp-load "comp.c")

(defvar xterm-extra-capabilities)
(defvar xterm-mouse-mode-called)

(defvar llm-test-probe--news-function #'ignore
  "The function that gives a report's part for the driver's listener.")

(defvar llm-test-probe--request nil
  "The request that has not been reported on yet.")

(defvar llm-test-probe--reply nil
  "How the request has ended so far: nil, or a plist with a :kind and a :text.")

(defvar llm-test-probe--timer nil
  "The timer of the next tick.")

(defvar llm-test-probe--waits 0
  "How many timers have been waited for since the last event.")

(defvar llm-test-probe--tick-time nil
  "The time at which the next tick is due, or nil while one runs.")

(defvar llm-test-probe--busy-time 0
  "The seconds of this request in which Emacs would not have taken a key.")

(defvar llm-test-probe--cpu-time-at-schedule 0
  "The CPU time that Emacs had used when the next tick was scheduled.")

(defvar llm-test-probe--busy-cpu-time 0
  "The CPU time that Emacs has used during `llm-test-probe--busy-time'.")

(defvar llm-test-probe--pauses-end 0
  "The time after which a new `sit-for' is no longer waited for.")

;;;; Requests

(defun llm-test-probe-accept (request)
  "Start on REQUEST, a plist from the module."
  (if (equal (plist-get request :kind) "names")
      ;; This asks about the screen that was just reported, so it must not wait.
      (llm-test-probe--send
       (list :names (vconcat (mapcar (lambda (point)
                                       (ignore-errors (llm-test-probe--bitmap-name point)))
                                     (plist-get request :points)))))
    (llm-test-probe--begin request)))

(defun llm-test-probe--begin (request)
  "Queue what REQUEST asks for, and tick until there is something to report."
  (setq llm-test-probe--request request
        llm-test-probe--waits 0
        llm-test-probe--busy-time 0
        llm-test-probe--busy-cpu-time 0
        llm-test-probe--tick-time nil
        llm-test-probe--last-look-end nil
        llm-test-probe--reply nil)
  ;; Each time, since the package may have reset what these rely on.
  (llm-test-probe--take-input)
  (llm-test-probe--take-debugger)
  (llm-test-probe--watch-errors)
  (unless llm-test-probe--interruption
    (setq llm-test-probe--reply
          (llm-test-probe--answer
           (lambda ()
             (setq llm-test-probe--queue (llm-test-probe--events request))
             nil))))
  (llm-test-probe--schedule 0))

(defun llm-test-probe--input-queue (kind request)
  "Return the queue for REQUEST, which is a user's input of KIND."
  (cond
   ((eq kind 'keys) (llm-test-probe--key-events (plist-get request :keys)))
   ((eq kind 'mouse) (llm-test-probe--mouse-queue request))
   ((eq kind 'paste)
    `((:step . ,(lambda () (llm-test-probe--paste (plist-get request :text)) nil))))
   (t (let ((command (intern (plist-get request :command))))
        (unless (commandp command)
          (error "%s is not a command" command))
        (when (llm-test-probe--pending-prefix)
          (error "Emacs waits for the key that follows %s" (llm-test-probe--pending-prefix)))
        (setq llm-test-probe--command command)
        (list 'llm-test-command)))))

(defun llm-test-probe--events (request)
  "Return the queue that carries REQUEST out."
  (let ((kind (intern (plist-get request :kind)))
        (target (llm-test-probe--focus-target)))
    (cond
     ((and (not target) (memq kind '(keys mouse paste command resize focus))
           (memq 'daemon llm-test-probe--traits))
      (error "The daemon has no frame; open one with open-frame"))
     ((memq kind '(keys mouse paste command))
      (setq llm-test-probe--is-away nil)
      (append
       ;; Any event from the X server makes its keyboard the current one.
       (and target (not (framep target)) (memq 'graphical llm-test-probe--traits)
            (list (llm-test-probe--terminal-sends target "")))
       (llm-test-probe--input-queue kind request)))
     ((eq kind 'focus) (llm-test-probe--focus-queue (plist-get request :frame)))
     ((eq kind 'open-frame) (llm-test-probe--open-frame-queue request))
     ((eq kind 'skip-time) (llm-test-probe--skip-queue (plist-get request :seconds)))
     ((eq kind 'resize)
      (when (display-graphic-p (llm-test-probe--frame))
        (set-frame-size (llm-test-probe--frame)
                        (plist-get request :width) (plist-get request :height)))
      nil)
     ((eq kind 'quit) (llm-test-probe--evaluation request #'llm-test-probe--run-kill-hooks))
     ((eq kind 'exit) (let (kill-emacs-hook) (kill-emacs 0)))
     ((eq kind 'set-up) (llm-test-probe--evaluation request #'llm-test-probe--set-up))
     ((eq kind 'last-look) (llm-test-probe--begin-last-look) nil)
     ((eq kind 'eval) (llm-test-probe--evaluation request #'llm-test-probe--run-request)))))

(defun llm-test-probe--evaluation (request function)
  "Return a queue that answers REQUEST with a value.
FUNCTION gives that when called with the request.  It runs from a special
event, since a prompt inside a process filter or a timer would hold up later
requests."
  `((:call
     . ,(lambda ()
          (setq llm-test-probe--reply '(:kind "waiting"))
          ;; A test's Lisp is not caused by the click before it, so it asks in the minibuffer.
          (let ((last-nonmenu-event (if (listp last-nonmenu-event) ?\r last-nonmenu-event))
                answer llm-test-probe--pause)
            (unwind-protect
                (setq answer
                      (llm-test-probe--answer
                       (lambda ()
                         (list :kind "value"
                               :text (llm-test-probe--print
                                      (funcall function request)
                                      (or (plist-get request :limit) 1))))))
              (cond ((eq request llm-test-probe--request)
                     (setq llm-test-probe--reply answer))
                    ((and (equal (plist-get answer :kind) "error")
                          (not (equal (plist-get answer :text) "Quit")))
                     (llm-test-probe--count (or (car llm-test-probe--signals) (list :frames nil))
                                            (plist-get answer :text))))
              (set-buffer (window-buffer))
              (llm-test-probe--schedule 0)))))))

;;;; Settling

(defun llm-test-probe--count-busy-time (waited)
  "Count as busy the time by which the tick is late, and the seconds WAITED for it."
  (when llm-test-probe--tick-time
    (setq llm-test-probe--busy-time (+ llm-test-probe--busy-time waited
                                       (max 0 (- (float-time) llm-test-probe--tick-time)))
          llm-test-probe--busy-cpu-time (+ llm-test-probe--busy-cpu-time
                                           (- (float-time (get-internal-run-time))
                                              llm-test-probe--cpu-time-at-schedule))
          llm-test-probe--tick-time nil)))

(defun llm-test-probe--schedule (delay &optional calm)
  "Tick after DELAY seconds.  CALM says that the last tick found nothing to do."
  (llm-test-probe--count-busy-time 0)
  (setq llm-test-probe--tick-time (+ (float-time) delay)
        llm-test-probe--cpu-time-at-schedule (float-time (get-internal-run-time)))
  (when llm-test-probe--timer
    (cancel-timer llm-test-probe--timer))
  (setq llm-test-probe--timer (timer-create))
  (timer-set-time llm-test-probe--timer (time-add nil delay))
  (timer-set-function llm-test-probe--timer #'llm-test-probe--tick (list delay calm))
  (timer-activate llm-test-probe--timer))

(defun llm-test-probe--pausing-p ()
  "Return non-nil while a `sit-for' is a delay rather than a wait for input."
  (and llm-test-probe--pause
       (not llm-test-probe--queue)
       ;; Long after its end, a timer has opened a prompt inside it.
       (< (float-time) (+ (car llm-test-probe--pause) (cdr llm-test-probe--pause) 2))
       (< (cdr llm-test-probe--pause)
          (cond ((equal (plist-get llm-test-probe--reply :kind) "waiting") 60)
                ;; A loop of short pauses may never end.
                ((< (car llm-test-probe--pause) llm-test-probe--pauses-end) 0.25)
                (t 0)))))

(defun llm-test-probe--tick (delay calm)
  "Feed the next event, or report if Emacs has settled.
DELAY is how long this tick was put off.  CALM is non-nil if the
tick before found nothing to do; Emacs has redisplayed since then."
  (when llm-test-probe--request
    ;; Timers also run while a command waits for a process, and keys are not read then.
    (llm-test-probe--count-busy-time (if (waiting-for-user-input-p) 0 delay))
    (let ((due (and (< llm-test-probe--waits 8) (llm-test-probe--next-timer)))
          (target (and (not llm-test-probe--is-away) (llm-test-probe--focus-target))))
      (cond
       ((or (not (waiting-for-user-input-p)) unread-command-events (input-pending-p)
            (llm-test-probe--pausing-p))
        (llm-test-probe--schedule (min 0.01 (+ 0.0002 (* 1.3 delay)))))
       (due
        (setq llm-test-probe--waits (1+ llm-test-probe--waits))
        (llm-test-probe--schedule (+ due 0.0002)))
       ((not (eq target llm-test-probe--told-target))
        (llm-test-probe--tell-of-focus target)
        (llm-test-probe--schedule 0))
       (llm-test-probe--queue (llm-test-probe--schedule (llm-test-probe--advance)))
       ((not calm) (llm-test-probe--schedule 0 t))
       ;; From a timer, because an event would end idleness.
       ((and (plist-get llm-test-probe--request :evidence)
             (not (or llm-test-probe--reply llm-test-probe--interruption)))
        (setq llm-test-probe--reply
              (llm-test-probe--examine (plist-get llm-test-probe--request :evidence)))
        (llm-test-probe--schedule 0 t))
       ((not (llm-test-probe--go-on-looking)) (llm-test-probe--report))))))

(defun llm-test-probe--take-step (step)
  "Call STEP, which is first in the queue.  Return the seconds until its next call.
If it is done, return nil.  If it signals, the request ends with that error."
  (let ((outcome (llm-test-probe--answer step)))
    (cond ((numberp outcome) outcome)
          (outcome (setq llm-test-probe--reply outcome llm-test-probe--queue nil))
          (t (pop llm-test-probe--queue) nil))))

(defun llm-test-probe--advance ()
  "Take the next item of the queue, and return the seconds until the next tick."
  (let* ((item (car llm-test-probe--queue))
         (again (if (eq (car-safe item) :step)
                    (llm-test-probe--take-step (cdr item))
                  (llm-test-probe--feed)
                  nil)))
    (unless again
      (setq llm-test-probe--waits 0
            llm-test-probe--pauses-end (+ (float-time) 0.3)))
    (or again 0.0003)))

(defun llm-test-probe--go-on-looking ()
  "Return non-nil, and tick again, if the last look has more to see."
  (let* ((pause llm-test-probe--pause)
         (work (and llm-test-probe--last-look-end (not llm-test-probe--interruption)
                    (llm-test-probe--pending-work
                     (and pause (+ (car pause) (cdr pause)))))))
    (when work
      (llm-test-probe--schedule (if (timerp work) 0 0.01))
      (when (timerp work)
        (llm-test-probe--run-idle-timer work))
      t)))

(defun llm-test-probe--describe-screen (face)
  "Return the part of a report that is about the screen, and about FACE if given."
  ;; A tooltip may appear during the export, so the frames are listed once.
  (let ((frames (llm-test-probe--frames)))
    (when (display-graphic-p (car frames))
      (llm-test-probe--export frames llm-test-probe--folder))
    (list :layout (llm-test-probe--layout frames face)
          :face (and face (llm-test-probe--face-attributes face (car frames))))))

(defun llm-test-probe--report ()
  "Tell the module how the request ended."
  (llm-test-probe--send
   (append
    (llm-test-probe--describe-screen
     (llm-test-probe--named-face (plist-get llm-test-probe--request :face)))
    (and (equal (plist-get llm-test-probe--request :kind) "set-up")
         (list :environment (llm-test-probe--environment)
               :machine-names (llm-test-probe--machine-names)))
    (list :unmet-requirements (llm-test-probe--check-requirements llm-test-probe--request)
          :faces (let ((text (plist-get llm-test-probe--request :faces-of)))
                   (and text (llm-test-probe--faces-of text)))
          :extended-command (and (stringp (car extended-command-history))
                                 (car extended-command-history))
          :library-files (llm-test-probe--take-library-files)
          :errors (llm-test-probe--take-errors)
          :messages (llm-test-probe--log-end)
          :refusals (llm-test-probe--take-refusals)
          :interruption llm-test-probe--interruption
          :clock (float-time)
          :busy-seconds llm-test-probe--busy-time
          :busy-cpu-seconds llm-test-probe--busy-cpu-time
          :news (funcall llm-test-probe--news-function)
          :has-subprocesses (llm-test-probe--has-subprocesses-p)
          :reply (if (and llm-test-probe--command (not llm-test-probe--interruption))
                     '(:kind "error"
                             :text "The command did not run, because Emacs was waiting for a key")
                   llm-test-probe--reply))))
  (setq llm-test-probe--request nil
        llm-test-probe--command nil
        llm-test-probe--interruption nil))

(defun llm-test-probe--note-pause (sit-for seconds &rest arguments)
  "Call SIT-FOR with SECONDS and ARGUMENTS; let the tick know."
  (let ((llm-test-probe--pause (cons (float-time) seconds)))
    (apply sit-for seconds arguments)))

(defun llm-test-probe--keep-ticking ()
  "Tick again if a command has cancelled every timer."
  (when (and llm-test-probe--request (not (memq llm-test-probe--timer timer-list)))
    (llm-test-probe--schedule 0)))

;;;; Starting

(defun llm-test-probe--fetch-trampoline (primitive)
  "Return the trampoline of PRIMITIVE from the module, which compiles it once.
Return nil if there is none, or if the module is not listening."
  (when llm-test-probe--request
    (let ((file (expand-file-name "trampoline" llm-test-probe--folder))
          (own (make-temp-name (expand-file-name "trampoline-" llm-test-probe--folder)))
          (file-name-handler-alist nil))
      (llm-test-probe--send (list :trampoline (symbol-name primitive)))
      ;; Like compiling, this wait lets no timer run.
      (let ((silent (make-pipe-process :name " llm-test-wait" :noquery t :sentinel #'ignore)))
        (while (not (file-exists-p file))
          (accept-process-output silent 0.005 nil 1))
        (kill-buffer (prog1 (process-buffer silent) (delete-process silent))))
      ;; The dynamic loader knows a library by its name.
      (rename-file file own)
      ;; The file is empty if compiling has failed.  An Emacs behind a script may have been rebuilt.
      (ignore-error native-lisp-load-failed (native-elisp-load own)))))

(defun llm-test-probe--exit (reason)
  "Exit, and leave REASON for the module to find."
  (princ (concat "\n" reason "\n") #'external-debugging-output)
  (kill-emacs 1))

(defun llm-test-probe--exit-without-frame (&rest _)
  "Exit if no frame is left, unless the test has a daemon to open another in."
  (unless (or (memq 'daemon llm-test-probe--traits)
              (filtered-frame-list (lambda (frame) (memq frame llm-test-probe--frame-order))))
    (llm-test-probe--exit "Its frame was deleted.")))

(defun llm-test-probe-start ()
  "Open the frame and listen, or exit.
The next arguments are the list for `llm-test-probe--traits', and the folder."
  (setq llm-test-probe--traits (car (read-from-string (pop command-line-args-left))))
  (condition-case problem
      (llm-test-probe--start (pop command-line-args-left))
    (error (llm-test-probe--exit (error-message-string problem)))))

(defun llm-test-probe--open-first-frame ()
  "Prepare the display, and have its first frame, unless a client is to open that."
  ;; The module answers no query.  Emacs 31 sends one to decide on `xterm-mouse-mode'.
  (setq xterm-extra-capabilities nil
        xterm-mouse-mode-called t)
  (cond ((memq 'graphical llm-test-probe--traits) (llm-test-probe--start-x))
        ((not (memq 'daemon llm-test-probe--traits)) (llm-test-probe--open-terminal)))
  (unless (memq 'daemon llm-test-probe--traits)
    (setq llm-test-probe--frame-order (list (selected-frame)))
    (llm-test-probe--give-focus (llm-test-probe--focus-target-of (selected-frame)))
    ;; The X server has yet to tell of the focus, and a terminal does not tell unasked.
    (unless (display-graphic-p)
      (setq llm-test-probe--told-target (frame-terminal))))
  (add-hook 'after-make-frame-functions #'llm-test-probe--note-new-frame -100))

(defun llm-test-probe--start (root)
  "Prepare the frame, and listen on a socket in the folder ROOT."
  ;; How long a model thinks must not change what it finds.
  (setq minibuffer-message-timeout nil
        auto-save-timeout 0)
  ;; Before its first key, Emacs 28 takes a question for one that the mouse has caused.
  (setq last-nonmenu-event ?\r)
  (setq llm-test-probe--folder root)
  (llm-test-probe--listen (expand-file-name "probe" root))
  (llm-test-probe--open-first-frame)
  (setq llm-test-probe--interrupt-file (expand-file-name "interrupt" root)
        llm-test-probe--on-interrupt (lambda ()
                                       (setq llm-test-probe--queue nil)
                                       (llm-test-probe--schedule 0.001)))
  (advice-add (if (< emacs-major-version 30) 'comp-trampoline-search 'comp--trampoline-search)
              :after-until #'llm-test-probe--fetch-trampoline)
  (advice-add 'display-warning :before-until #'llm-test-probe--lexical-binding-warning-p)
  (advice-add 'sit-for :around #'llm-test-probe--note-pause)
  (add-hook 'post-command-hook #'llm-test-probe--keep-ticking)
  (add-hook 'after-delete-frame-functions #'llm-test-probe--exit-without-frame)
  (if llm-test-probe--told-target
      (llm-test-probe--ask-terminal llm-test-probe--told-target ""
                                    (lambda () (llm-test-probe-accept '(:kind "look"))))
    (llm-test-probe--send (list :clock (float-time)))))

(provide 'llm-test-probe)
;;; llm-test-probe.el ends here
