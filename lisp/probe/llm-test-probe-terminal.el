;;; llm-test-probe-terminal.el --- The first frame on a terminal  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; Runs in the child, which is a daemon.  Opens its frame on the module's
;; terminal.  That frame looks like a client's, as a daemon's frames do for a
;; user.  A real client would make every test slower, and would lose its frame
;; when a package restarts the server.

;;; Code:

(require 'llm-test-probe-frames "probe/llm-test-probe-frames")

(defvar server-clients)

(defvar llm-test-probe--stand-in nil
  "The process that stands for the client of the first frame.")

(defun llm-test-probe--make-terminal-frame (parameters)
  "Return a new frame with PARAMETERS on the module's terminal.
The terminal's library defines two methods.  Their dispatcher stays
uncompiled, since loading the compiler takes a tenth of a short test's time."
  (let ((compiler (symbol-function 'byte-compile)))
    (fset 'byte-compile (lambda (form) (eval form t)))
    (unwind-protect
        (make-frame `((window-system . nil) (tty . "/dev/tty") (tty-type . "xterm-256color")
                      ,@parameters))
      (fset 'byte-compile compiler))))

(defun llm-test-probe--spare-stand-in (function &rest arguments)
  "Call FUNCTION, which drops the server's clients, with ARGUMENTS; keep ours."
  (let ((is-client (memq llm-test-probe--stand-in server-clients)))
    (setq server-clients (remq llm-test-probe--stand-in server-clients))
    (unwind-protect (apply function arguments)
      (when is-client
        (push llm-test-probe--stand-in server-clients)))))

(defun llm-test-probe--quit-as-one-emacs (kill-client argument)
  "Quit Emacs if the first frame is the only one, or else call KILL-CLIENT.
Either gets the prefix ARGUMENT.  The child ends with that frame, so its user
must be asked what the user of `emacs -nw' is."
  (if (delq llm-test-probe--stand-in (mapcar (lambda (frame) (frame-parameter frame 'client))
                                             (llm-test-probe--user-frames)))
      (funcall kill-client argument)
    (save-buffers-kill-emacs argument)))

(defun llm-test-probe--make-client-frame ()
  "Return a new frame on the module's terminal, with a stand-in for its client."
  (let* ((client (make-pipe-process :name " llm-test-client" :noquery t :stop t :sentinel #'ignore))
         (frame (llm-test-probe--make-terminal-frame
                 `((client . ,client) (environment . ,initial-environment)))))
    (kill-buffer (prog1 (process-buffer client) (set-process-buffer client nil)))
    (set-process-plist client `( frame ,frame terminal ,(frame-terminal frame)
                                 env ,initial-environment))
    (add-to-list 'frame-inherited-parameters 'client)
    (push (setq llm-test-probe--stand-in client) server-clients)
    (dolist (function '(server-start server-stop))
      (advice-add function :around #'llm-test-probe--spare-stand-in))
    (advice-add 'server-save-buffers-kill-terminal :around #'llm-test-probe--quit-as-one-emacs)
    frame))

(defun llm-test-probe--open-terminal ()
  "Open the first frame, and select it."
  (select-frame (llm-test-probe--make-client-frame))
  (set-terminal-coding-system 'utf-8-unix))

(provide 'llm-test-probe-terminal)
;;; llm-test-probe-terminal.el ends here
