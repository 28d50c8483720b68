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

(autoload 'llm-test-probe--mouse-queue "probe/llm-test-probe-mouse")
(autoload 'llm-test-probe--start-x "probe/llm-test-probe-x")

(declare-function llm-test-probe--bitmap-name "llm-test-probe-x")
(declare-function llm-test-probe--export "llm-test-probe-x")

(declare-function native-elisp-load "comp.c")

(defvar xterm-extra-capabilities)
(defvar xterm-mouse-mode-called)

(defvar llm-test-probe--folder nil
  "The folder that holds the child's home, and the files of the module.")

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

(defvar llm-test-probe--pause nil
  "The start and the seconds of the `sit-for' in progress, as a cons.")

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

(defun llm-test-probe--events (request)
  "Return the queue that carries REQUEST out."
  (let ((kind (intern (plist-get request :kind))))
    (cond
     ((eq kind 'keys) (llm-test-probe--key-events (plist-get request :keys)))
     ((eq kind 'command)
      (let ((command (intern (plist-get request :command))))
        (unless (commandp command)
          (error "%s is not a command" command))
        (when (llm-test-probe--pending-prefix)
          (error "Emacs waits for the key that follows %s" (llm-test-probe--pending-prefix)))
        (setq llm-test-probe--command command)
        (list 'llm-test-command)))
     ((eq kind 'mouse) (llm-test-probe--mouse-queue request))
     ((eq kind 'resize)
      (when (display-graphic-p)
        (set-frame-size (llm-test-probe--frame)
                        (plist-get request :width) (plist-get request :height)))
      nil)
     ((eq kind 'quit) (llm-test-probe--evaluation request #'llm-test-probe--run-kill-hooks))
     ((eq kind 'exit) (let (kill-emacs-hook) (kill-emacs 0)))
     ((eq kind 'set-up)
      (llm-test-probe--evaluation request (lambda () (llm-test-probe--set-up request))))
     ((eq kind 'last-look) (llm-test-probe--begin-last-look) nil)
     ((eq kind 'eval)
      (llm-test-probe--evaluation
       request (lambda ()
                 (llm-test-probe--run (llm-test-probe--read (plist-get request :code)))))))))

(defun llm-test-probe--evaluation (request function)
  "Return a queue that answers REQUEST with the value of FUNCTION.
It runs from a special event, since a prompt inside a process filter or
a timer would hold up later requests."
  `((:call
     . ,(lambda ()
          (setq llm-test-probe--reply '(:kind "waiting"))
          ;; A test's Lisp is not caused by the click before it, so it asks in the minibuffer.
          (let ((last-nonmenu-event (if (listp last-nonmenu-event) ?\r last-nonmenu-event))
                answer llm-test-probe--pause)
            (unwind-protect
                (setq answer (llm-test-probe--answer
                              (lambda ()
                                (list :kind "value"
                                      :text (llm-test-probe--print
                                             (funcall function)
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

(defun llm-test-probe--schedule (delay &optional calm)
  "Tick after DELAY seconds.  CALM says that the last tick found nothing to do."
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
DELAY is how long this tick was put off.  CALM is non-nil if the tick before
found nothing to do; Emacs has redisplayed since then."
  (when llm-test-probe--request
    (let ((due (and (< llm-test-probe--waits 8) (llm-test-probe--next-timer))))
      (cond
       ((or (not (waiting-for-user-input-p)) unread-command-events (input-pending-p)
            (llm-test-probe--pausing-p))
        (llm-test-probe--schedule (min 0.01 (+ 0.0002 (* 1.3 delay)))))
       (due
        (setq llm-test-probe--waits (1+ llm-test-probe--waits))
        (llm-test-probe--schedule (+ due 0.0002)))
       ((eq (car-safe (car llm-test-probe--queue)) :pause)
        (llm-test-probe--schedule (cdr (pop llm-test-probe--queue))))
       (llm-test-probe--queue
        (setq llm-test-probe--waits 0
              llm-test-probe--pauses-end (+ (float-time) 0.3))
        (llm-test-probe--feed)
        (llm-test-probe--schedule 0.0003))
       ((not calm) (llm-test-probe--schedule 0 t))
       ;; From a timer, because an event would end idleness.
       ((and (plist-get llm-test-probe--request :evidence)
             (not (or llm-test-probe--reply llm-test-probe--interruption)))
        (setq llm-test-probe--reply
              (llm-test-probe--examine (plist-get llm-test-probe--request :evidence)))
        (llm-test-probe--schedule 0 t))
       ((not (llm-test-probe--go-on-looking)) (llm-test-probe--report))))))

(defun llm-test-probe--go-on-looking ()
  "Return non-nil, and tick again, if the last look has more to see."
  (let* ((pause llm-test-probe--pause)
         (work (and llm-test-probe--last-look-end (not llm-test-probe--interruption)
                    (llm-test-probe--pending-work (and pause (+ (car pause) (cdr pause)))))))
    (when work
      (llm-test-probe--schedule (if (timerp work) 0 0.01))
      (when (timerp work)
        (llm-test-probe--run-idle-timer work))
      t)))

(defun llm-test-probe--report ()
  "Tell the module how the request ended."
  (llm-test-probe--send
   ;; A tooltip may appear during the export, so the frames are listed once.
   (list :layout (let ((frames (llm-test-probe--frames)))
                   (when (display-graphic-p (llm-test-probe--frame))
                     (llm-test-probe--export frames llm-test-probe--folder))
                   (llm-test-probe--layout frames))
         :face (llm-test-probe--named-face (plist-get llm-test-probe--request :face)
                                           (llm-test-probe--frame))
         :environment (and (equal (plist-get llm-test-probe--request :kind) "set-up")
                           (llm-test-probe--environment))
         :libraries (prog1 llm-test-probe--libraries (setq llm-test-probe--libraries nil))
         :errors (llm-test-probe--take-errors)
         :messages (llm-test-probe--log-end)
         :interruption llm-test-probe--interruption
         :news (funcall llm-test-probe--news-function)
         :has-subprocesses (and (memq 'real (mapcar #'process-type (process-list))) t)
         :reply (if (and llm-test-probe--command (not llm-test-probe--interruption))
                    '(:kind "error"
                            :text "The command did not run, because Emacs was waiting for a key")
                  llm-test-probe--reply)))
  (setq llm-test-probe--request nil
        llm-test-probe--command nil
        llm-test-probe--interruption nil))

(defun llm-test-probe--note-pause (sit-for seconds &rest arguments)
  "Call SIT-FOR with SECONDS and ARGUMENTS, and let the tick know."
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
      (and (> (file-attribute-size (file-attributes own)) 0) (native-elisp-load own)))))

(defun llm-test-probe--exit (reason)
  "Exit, and leave REASON for the module to find."
  (princ (concat "\n" reason "\n") #'external-debugging-output)
  (kill-emacs 1))

(defun llm-test-probe--exit-without-frame (&rest _)
  "Exit if the terminal has no frame left, since nothing could be reported."
  (unless (memq llm-test-probe--terminal (mapcar #'frame-terminal (frame-list)))
    (llm-test-probe--exit "Its frame was deleted.")))

(defun llm-test-probe--greet ()
  "Report on the first byte from the terminal, which made its keyboard current."
  (interactive)
  (define-key special-event-map [30] nil)
  (llm-test-probe-accept '(:kind "look")))

(defun llm-test-probe-start ()
  "Open the frame and listen, or exit.  The next argument is the child's folder."
  (condition-case problem
      (llm-test-probe--start (pop command-line-args-left))
    (error (llm-test-probe--exit (error-message-string problem)))))

(defun llm-test-probe--make-terminal-frame ()
  "Return a new frame on the module's terminal.
The terminal's library defines two methods.  Their dispatcher stays
uncompiled, since loading the compiler takes a tenth of a short test's time."
  (let ((compiler (symbol-function 'byte-compile)))
    (fset 'byte-compile (lambda (form) (eval form t)))
    (unwind-protect
        (make-frame '((window-system . nil) (tty . "/dev/tty") (tty-type . "xterm-256color")))
      (fset 'byte-compile compiler))))

(defun llm-test-probe--open-terminal ()
  "Open a frame of the daemon on the module's terminal."
  ;; The module answers no query.  Emacs 31 sends one to decide on `xterm-mouse-mode'.
  (setq xterm-extra-capabilities nil
        xterm-mouse-mode-called t)
  (select-frame (llm-test-probe--make-terminal-frame))
  (set-terminal-coding-system 'utf-8-unix)
  ;; Keys arrive as events, so ESC must not start an escape sequence.
  (setq input-decode-map (make-sparse-keymap))
  (define-key special-event-map [30] #'llm-test-probe--greet))

(defun llm-test-probe--start (root)
  "Prepare the frame, and listen on a socket in the folder ROOT."
  ;; How long a model thinks must not change what it finds.
  (setq minibuffer-message-timeout nil
        auto-save-timeout 0)
  ;; Before its first key, Emacs 28 takes a question for one that the mouse has caused.
  (setq last-nonmenu-event ?\r)
  (if (daemonp) (llm-test-probe--open-terminal) (llm-test-probe--start-x))
  (setq llm-test-probe--terminal (frame-terminal)
        llm-test-probe--folder root)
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
  (llm-test-probe--listen (expand-file-name "probe" root))
  (llm-test-probe--send '(:reply (:kind "waiting"))))

(provide 'llm-test-probe)
;;; llm-test-probe.el ends here
