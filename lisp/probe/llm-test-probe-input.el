;;; llm-test-probe-input.el --- Feed events to the child's command loop  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; Runs in the child.  Events wait in a queue and go to Emacs one at a time,
;; because it discards `unread-command-events' after an error, and because
;; pending input changes what packages draw.

;;; Code:

(require 'llm-test-probe-pending "probe/llm-test-probe-pending")

(defvar llm-test-probe--queue nil
  "What has yet to be fed.
An item is an event, (:pause . SECONDS), or (:call . FUNCTION) for a special
event.")

(defvar llm-test-probe--function nil
  "The function that the next `llm-test-call' event calls.")

(defvar llm-test-probe--command nil
  "The command that the next `llm-test-command' event runs.")

(defun llm-test-probe--unread (&rest events)
  "Have Emacs read EVENTS as if they were typed."
  (setq unread-command-events
        (append unread-command-events
                (mapcar (lambda (event) (cons t event)) events))))

(defun llm-test-probe--feed ()
  "Hand the head of the queue to Emacs, which is waiting for input."
  (let ((next (pop llm-test-probe--queue)))
    (if (not (eq (car-safe next) :call))
        (llm-test-probe--unread next)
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
      (llm-test-probe--unread ?\C-g))))

(defun llm-test-probe--type-on ()
  "Feed the next character of a text without redisplay, which costs the most."
  (let ((next (car llm-test-probe--queue)))
    (when (and (characterp next) (>= next ?\s) (/= next ?\d)
               (characterp last-command-event)
               (symbolp this-command)
               (string-suffix-p "self-insert-command" (symbol-name this-command))
               (not (or unread-command-events executing-kbd-macro
                        ;; Candidates are drawn from hooks that run after this one.
                        (and (minibufferp) minibuffer-completion-table)))
               (not (llm-test-probe--next-timer)))
      (llm-test-probe--feed))))

(defconst llm-test-probe--escape-pause 0.15
  "Seconds from ESC to the next key, by which packages tell it from Meta.")

(defun llm-test-probe--key-items (event)
  "Return the queue's items for pressing the key EVENT."
  (cond ((eq event ?\C-g) (list '(:call . llm-test-probe--quit)))
        ((eq event ?\e) (list event (cons :pause llm-test-probe--escape-pause)))
        (t (list event))))

(defun llm-test-probe--key-events (keys)
  "Return the queue for KEYS, a vector of plists with a :text or a :name."
  (mapcan (lambda (key)
            (let ((name (plist-get key :name)))
              (mapcan #'llm-test-probe--key-items
                      (if name (listify-key-sequence (kbd name)) (plist-get key :text)))))
          keys))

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
