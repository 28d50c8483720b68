;;; llm-test-probe-client.el --- The clients of the child  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; Runs in the child, and is loaded when a client is first needed.  Runs
;; `emacsclient', and waits until the server has opened its frame.

;;; Code:

(require 'llm-test-probe-eval "probe/llm-test-probe-eval")
(require 'llm-test-probe-input "probe/llm-test-probe-input")
(require 'llm-test-probe-wire "probe/llm-test-probe-wire")
(require 'server)

(defvar llm-test-probe--reply)

(defvar llm-test-probe--client nil
  "The `emacsclient' process whose frame has yet to open.")

(defun llm-test-probe--client-program ()
  "Return the file name of the `emacsclient' that belongs to this Emacs."
  ;; The application bundle of macOS has it in a folder of its own.
  (or (locate-file "emacsclient"
                   `(,invocation-directory ,(expand-file-name "bin" invocation-directory)
                                           ,@exec-path)
                   nil #'file-executable-p)
      (error "There is no emacsclient beside this Emacs, or on the PATH")))

(defun llm-test-probe--server-option ()
  "Start the server unless it runs, and return the client's option to reach it."
  (unless (process-live-p server-process)
    (setq server-name (expand-file-name "server" llm-test-probe--folder))
    (let ((inhibit-message t))
      (server-start)))
  (concat (if server-use-tcp "--server-file=" "--socket-name=")
          (process-get server-process :server-file)))

(defun llm-test-probe--start-client (request)
  "Return a new `emacsclient' process for REQUEST.
The request has the :terminal that the module has opened, or the frame's size."
  (let* ((terminal (plist-get request :terminal))
         (client (list (llm-test-probe--client-program) (llm-test-probe--server-option)))
         (process-environment initial-environment)
         (default-directory (expand-file-name "home/" llm-test-probe--folder)))
    (make-process
     :name " llm-test-emacsclient" :noquery t :connection-type 'pipe :sentinel #'ignore
     :filter (lambda (process text)
               (process-put process 'output (concat (process-get process 'output) text)))
     :command (if terminal
                  `("/bin/sh" "-c" "exec \"$@\" <\"$0\" >\"$0\"" ,terminal ,@client "--tty")
                `(,@client "--quiet" "--create-frame"
                           ,(format "--frame-parameters=%S"
                                    `((width . ,(plist-get request :width))
                                      (height . ,(plist-get request :height))
                                      (left . 0) (top . 0))))))))

(defun llm-test-probe--refuse-client (return-error connection problem)
  "Tell the module of PROBLEM if that has kept the awaited frame from opening.
Otherwise call RETURN-ERROR with CONNECTION and PROBLEM."
  (if (not llm-test-probe--client)
      (funcall return-error connection problem)
    (setq llm-test-probe--reply (llm-test-probe--error-reply problem "the client's frame: "))
    ;; Emacs would do this after showing the error for five seconds.
    (server-delete-client connection)))

(defun llm-test-probe--await-client (old-frames terminal)
  "Return nil once the client has failed, or has opened a frame besides OLD-FRAMES.
That is on the TERMINAL with this name, or else on X."
  (let* ((is-new (lambda (frame)
                   (and (not (memq frame old-frames)) (not (frame-parent frame))
                        (processp (frame-parameter frame 'client))
                        (equal (frame-parameter frame 'tty) terminal))))
         (frame (car (filtered-frame-list is-new)))
         (client llm-test-probe--client))
    (cond (llm-test-probe--reply)
          (frame (when terminal
                   (set-terminal-coding-system 'utf-8-unix frame))
                 (llm-test-probe--give-focus (llm-test-probe--focus-target-of frame)))
          ((not (process-live-p client))
           (while (accept-process-output client 0 nil 1))
           (setq llm-test-probe--reply
                 (list :kind "error"
                       :text (concat "emacsclient, which has left no frame. "
                                     (process-get client 'output))))))
    (if (not (or frame llm-test-probe--reply))
        0.002
      ;; After a failure, the user is back where they were.
      (setq llm-test-probe--client nil llm-test-probe--is-away nil))))

(defun llm-test-probe--open-frame-queue (request)
  "Return the queue that opens a client's frame as REQUEST asks."
  (let ((old-frames (frame-list)))
    (advice-add 'server-return-error :around #'llm-test-probe--refuse-client)
    ;; A user starts the client from another application.
    (setq llm-test-probe--is-away t)
    `((:step . ,(lambda ()
                  (setq llm-test-probe--client (llm-test-probe--start-client request))
                  nil))
      (:step . ,(lambda ()
                  (llm-test-probe--await-client old-frames (plist-get request :terminal)))))))

(provide 'llm-test-probe-client)
;;; llm-test-probe-client.el ends here
