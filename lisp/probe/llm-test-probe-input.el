;;; llm-test-probe-input.el --- Feed events to the child's command loop  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; Runs in the child.  Events wait in a queue and go to Emacs one at a time,
;; because it discards `unread-command-events' after an error, and because
;; pending input changes what packages draw.

;;; Code:

(require 'llm-test-probe-frames "probe/llm-test-probe-frames")
(require 'llm-test-probe-pending "probe/llm-test-probe-pending")
(require 'llm-test-probe-xterm "probe/llm-test-probe-xterm")

(declare-function x-own-selection-internal "xselect.c")

(defvar gui-last-cut-in-clipboard)

(defvar llm-test-probe--queue nil
  "What has yet to be fed.
An item is a key's event, (:call . FUNCTION) for a special event, or
\(:step . FUNCTION).  The last is called from the probe's timer, without an
event, and returns nil when it is done, or else the seconds until its next call.")

(defvar llm-test-probe--pause nil
  "The start and the seconds of the `sit-for' in progress, as a cons.")

(defvar llm-test-probe--before-event #'ignore
  "The function to call when an event is about to end Emacs's idleness.")

(defvar llm-test-probe--function nil
  "The function that the next `llm-test-call' event calls.")

(defvar llm-test-probe--command nil
  "The command that the next `llm-test-command' event runs.")

(defun llm-test-probe--translated (event)
  "Return EVENT as `keyboard-translate-table' has it."
  (let ((table keyboard-translate-table))
    (or (and table (characterp event) (or (char-table-p table) (< event (length table)))
             (aref table event))
        event)))

(defun llm-test-probe--unread (&rest events)
  "Have Emacs, which is waiting for input, read EVENTS as if they were typed."
  (funcall llm-test-probe--before-event)
  (let (unread)
    (dolist (event events)
      ;; Emacs translates the event that ends its wait, and takes later ones as they are.
      (push (cons t (if (or unread unread-command-events) (llm-test-probe--translated event) event))
            unread))
    (setq unread-command-events (append unread-command-events (nreverse unread)))))

(defun llm-test-probe--enter (events)
  "Have Emacs read EVENTS, all at once, in the frame that has the focus."
  (let ((frame (llm-test-probe--key-frame)))
    ;; Emacs makes this event when input comes from another frame than the selected one.
    (unless (eq frame (selected-frame))
      (llm-test-probe--unread (list 'switch-frame frame)))
    (apply #'llm-test-probe--unread events)))

(defun llm-test-probe--press (key)
  "Press KEY, which is an event, on the keyboard that has the focus."
  (llm-test-probe--enter (if (framep (llm-test-probe--focus-target))
                             (list key)
                           (llm-test-probe--terminal-events key))))

(defun llm-test-probe--feed ()
  "Hand the head of the queue to Emacs, which is waiting for input."
  (let ((next (pop llm-test-probe--queue)))
    (if (not (eq (car-safe next) :call))
        (llm-test-probe--press next)
      (setq llm-test-probe--function (cdr next))
      (llm-test-probe--unread 'llm-test-call))))

(defun llm-test-probe--call ()
  "Call the function that was fed last."
  (interactive)
  (funcall (prog1 llm-test-probe--function
             (setq llm-test-probe--function nil))))

(defun llm-test-probe--quit ()
  "Press the quit key.
Functions that read one event would return it, where a terminal makes them quit."
  (let (reader)
    (mapbacktrace (lambda (_evaluated function &rest _)
                    (when (and (not reader)
                               (memq function '(read-event read-char read-char-exclusive
                                                           read-key-sequence-vector
                                                           read-key-sequence recursive-edit
                                                           read-from-minibuffer)))
                      (setq reader function))))
    (if (and (memq reader '(read-event read-char read-char-exclusive))
             (not inhibit-quit))
        (signal 'quit nil)
      (llm-test-probe--press ?\C-g))))

(defun llm-test-probe--type-on ()
  "Feed the next character of a text without redisplay, which costs the most."
  (let ((next (car llm-test-probe--queue)))
    (when (and (characterp next) (>= next ?\s) (/= next ?\d)
               (characterp last-command-event)
               (symbolp this-command)
               (string-suffix-p "self-insert-command" (symbol-name this-command))
               (not (or unread-command-events executing-kbd-macro
                        ;; Emacs is not waiting yet, so it would not translate the key.
                        (not (eq (llm-test-probe--translated next) next))
                        ;; Candidates are drawn from hooks that run after this one.
                        (and (minibufferp) minibuffer-completion-table)))
               (not (llm-test-probe--next-timer)))
      (llm-test-probe--feed))))

(defconst llm-test-probe--escape-pause 0.15
  "Seconds from ESC to the next key, by which packages tell it from Meta.")

(defun llm-test-probe--pause-after-escape ()
  "Return the queue's item that keeps ESC apart from the next key.
A package that waits a moment for that key gets to the end of its wait, however
slow the machine is."
  (let (has-paused wait)
    (cons :step
          (lambda ()
            (cond ((not has-paused)
                   (setq has-paused t wait llm-test-probe--pause)
                   llm-test-probe--escape-pause)
                  ((and wait (eq wait llm-test-probe--pause)
                        (<= (cdr wait) llm-test-probe--escape-pause))
                   0.001))))))

(defun llm-test-probe--key-items (event)
  "Return the queue's items for pressing the key EVENT."
  (cond ((eq event ?\C-g) (list '(:call . llm-test-probe--quit)))
        ((memq event '(?\e escape)) (list event (llm-test-probe--pause-after-escape)))
        (t (list event))))

(defun llm-test-probe--keycap (event)
  "Return the key that a user presses for EVENT, such as `escape' for ESC."
  (let ((key (and (integerp event)
                  (car (rassq (logand event (lognot ?\M-\0)) llm-test-probe--ascii-keys)))))
    (cond ((not key) event)
          ((characterp event) key)
          (t (event-convert-list (list 'meta key))))))

(defun llm-test-probe--key-events (keys)
  "Return the queue for KEYS, a vector of plists with a :text or a :name."
  (mapcan (lambda (key)
            (let* ((name (plist-get key :name))
                   (events (if name (listify-key-sequence (kbd name)) (plist-get key :text))))
              (mapcan #'llm-test-probe--key-items
                      ;; C-m has the character of RET, but is another key.
                      (if (and name (string-search "C-" name))
                          events
                        (mapcar #'llm-test-probe--keycap events)))))
          keys))

(defun llm-test-probe--paste (text)
  "Paste TEXT as the terminal or the window system with the focus does."
  (let ((target (llm-test-probe--focus-target)))
    (if (not (framep target))
        (progn (unless (eq (coding-system-type (keyboard-coding-system target)) 'utf-8)
                 (set-keyboard-coding-system 'utf-8-unix target))
               (llm-test-probe--enter (llm-test-probe--paste-bytes text)))
      ;; Emacs would otherwise take the selection for its own last kill.
      (setq gui-last-cut-in-clipboard nil)
      (x-own-selection-internal 'CLIPBOARD text target)
      (llm-test-probe--press 'S-insert))))

(defun llm-test-probe--command-started ()
  "Note that the command loop has found the command that was asked for."
  (when (and (eq last-command-event 'llm-test-command)
             (eq this-original-command llm-test-probe--command))
    (setq llm-test-probe--command nil)))

(defun llm-test-probe--take-input ()
  "Bind the events that the probe feeds."
  (define-key special-event-map [llm-test-call] #'llm-test-probe--call)
  (add-to-list 'emulation-mode-map-alists
               '((llm-test-probe--command
                  keymap (llm-test-command menu-item "" nil
                                           :filter llm-test-probe--chosen-command))))
  (add-hook 'pre-command-hook #'llm-test-probe--command-started -100)
  (add-hook 'post-command-hook #'llm-test-probe--type-on 100))

(defun llm-test-probe--chosen-command (_binding)
  "Return the command that was asked for."
  llm-test-probe--command)

(provide 'llm-test-probe-input)
;;; llm-test-probe-input.el ends here
