;;; llm-test-probe-focus.el --- Moving the focus  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; Runs in the child, and is loaded when the focus first moves.  Tells Emacs of
;; each move as its user's desktop would: with a terminal's focus reports, and
;; with the events of the X server.

;;; Code:

(require 'llm-test-probe-input "probe/llm-test-probe-input")
(require 'llm-test-probe-wire "probe/llm-test-probe-wire")

(declare-function llm-test-probe--focus-x-frame "llm-test-probe-x")

(defconst llm-test-probe--most-focus-tries 1000
  "How often the X server is asked to move the focus, which it may refuse.")

(defun llm-test-probe--locked-out-p (terminal)
  "Return non-nil if Emacs takes no input from TERMINAL now.
A prompt or a recursive edit keeps it to the terminal on which that began."
  (and (> (recursion-depth) 0)
       (not (eq terminal (frame-terminal (window-frame (or (active-minibuffer-window)
                                                           (selected-window))))))))

(defun llm-test-probe--terminal-sends (terminal bytes)
  "Return the queue's item that has TERMINAL send BYTES, and waits for those."
  (let (is-asked is-read)
    (cons :step
          (lambda ()
            (unless (or is-read (not (llm-test-probe--open-p terminal))
                        (and (not is-asked) (llm-test-probe--locked-out-p terminal)))
              (unless is-asked
                (setq is-asked t)
                (llm-test-probe--ask-terminal terminal bytes (lambda () (setq is-read t))))
              0.0005)))))

(defun llm-test-probe--x-focus-becomes (frame state)
  "Return the queue's item that gives the X FRAME the focus if STATE, or takes it."
  (let ((tries 0))
    (cons :step
          (lambda ()
            (unless (or (not (llm-test-probe--open-p frame))
                        (eq (eq (frame-focus-state frame) t) state)
                        (and state (not (eq frame llm-test-probe--told-target)))
                        (llm-test-probe--locked-out-p (frame-terminal frame))
                        (> (setq tries (1+ tries)) llm-test-probe--most-focus-tries))
              ;; The server ignores this for a frame that it has yet to show.
              (if state
                  (llm-test-probe--focus-x-frame frame)
                ;; Emacs has no function that gives the focus away.
                (llm-test-probe--send '(:gives-up-focus t)))
              0.003)))))

(defun llm-test-probe--tell-of-focus (new)
  "Queue what tells Emacs that the focus is now at the target NEW, or else away."
  (let ((old llm-test-probe--told-target))
    (setq llm-test-probe--told-target new)
    (when new
      (push (if (framep new)
                (llm-test-probe--x-focus-becomes new t)
              (llm-test-probe--terminal-sends new "\e[I"))
            llm-test-probe--queue))
    (when (and old (not (and (framep old) (framep new))))
      (push (if (framep old)
                (llm-test-probe--x-focus-becomes old nil)
              (llm-test-probe--terminal-sends old "\e[O"))
            llm-test-probe--queue))))

(defun llm-test-probe--focus-queue (number)
  "Return the queue that gives the focus to frame NUMBER, or else takes it away."
  (let* ((frames (llm-test-probe--user-frames))
         (frame (and number (< number (length frames)) (nth number frames))))
    (cond
     ((not number) (setq llm-test-probe--is-away t) nil)
     ((not frame)
      (error "There is no frame %d; %s" number
             (if (cdr frames)
                 (format "the frames are 0 to %d" (1- (length frames)))
               "the only one is 0")))
     ((llm-test-probe--locked-out-p (frame-terminal frame))
      (error "Emacs takes no keys from frame %d while another terminal has a prompt open" number))
     (t (llm-test-probe--give-focus (llm-test-probe--focus-target-of frame))
        (list (cons :step
                    (lambda ()
                      (unless (or (eq frame (selected-frame))
                                  (not (frame-live-p frame)))
                        (llm-test-probe--unread (list 'switch-frame frame)))
                      nil)))))))

(provide 'llm-test-probe-focus)
;;; llm-test-probe-focus.el ends here
