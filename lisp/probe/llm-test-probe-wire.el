;;; llm-test-probe-wire.el --- Requests in, and reports out  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; Runs in the child.  Requests arrive on a socket from `server-eval-at'.
;; Reports leave through the terminal, behind whatever was drawn before
;; them, so the cells are complete when the module reads one.
;;
;; The socket is not the daemon's own.  That one is left to the package
;; under test, which may restart it, and it writes an answer to a caller
;; that has gone, while the controller never waits for a busy child.

;;; Code:

(require 'llm-test-probe-frames "probe/llm-test-probe-frames")

(declare-function server-unquote-arg "server" (arg))

(defvar llm-test-probe--folder nil
  "The folder that holds the child's home, and the files of the module.")

(defun llm-test-probe--listen (socket)
  "Evaluate the forms that `server-eval-at' sends to SOCKET."
  (require 'server)
  (make-network-process
   :name " llm-test" :server t :family 'local :service socket
   :noquery t :coding 'binary
   :filter #'llm-test-probe--receive
   :sentinel (lambda (process _event)
               (when (and (process-contact process :server)
                          (not (process-live-p process)))
                 (delete-file socket)
                 (llm-test-probe--listen socket)))))

(defun llm-test-probe--receive (connection chunk)
  "Collect CHUNK from CONNECTION, and evaluate the request once it is whole."
  (let ((line (concat (process-get connection 'partial) chunk)))
    (if (not (string-suffix-p "\n" line))
        (process-put connection 'partial line)
      (delete-process connection)
      (eval (read (decode-coding-string
                   (server-unquote-arg (substring line (length "-eval ") -1))
                   'utf-8-emacs-unix))
            t))))

(defun llm-test-probe--json (value)
  "Return VALUE as JSON, but with control characters left unescaped.
A list is a plist, and :false is false.
Emacs 28 may be built without `json-serialize'."
  (cond
   ((null value) "null")
   ((eq value t) "true")
   ((eq value :false) "false")
   ((numberp value) (number-to-string value))
   ((stringp value)
    (concat "\""
            (string-replace
             "\"" "\\\""
             (string-replace "\\" "\\\\"
                             (encode-coding-string value 'utf-8-unix)))
            "\""))
   ((vectorp value)
    (concat "[" (mapconcat #'llm-test-probe--json value ",") "]"))
   (t
    (let (members)
      (while value
        (let ((key (pop value))
              (member (pop value)))
          (when member
            (push (concat "\"" (substring (symbol-name key) 1) "\":"
                          (llm-test-probe--json member))
                  members))))
      (concat "{" (mapconcat #'identity members ",") "}")))))

(defun llm-test-probe--write (bytes file)
  "Write BYTES to FILE, unnoticed by the package."
  (let ((coding-system-for-write 'binary) (last-coding-system-used nil)
        (write-region-inhibit-fsync t) (create-lockfiles nil) (file-name-handler-alist nil)
        (write-region-annotate-functions nil))
    (with-current-buffer (get-buffer-create " llm-test" t)
      (write-region bytes nil file nil 'quiet))))

(defun llm-test-probe--send (report &optional terminal)
  "Send the plist REPORT to the module, through TERMINAL or the one with the focus."
  (let* ((last-coding-system-used nil)
         (target (or terminal (llm-test-probe--focus-target)))
         (text (base64-encode-string (llm-test-probe--json report) t))
         (pieces nil))
    ;; The emulator keeps at most 1024 bytes of one escape sequence.
    (dotimes (index (ceiling (length text) 1000))
      (push (concat "\e]7770;"
                    (substring text (* index 1000)
                               (min (length text) (* (1+ index) 1000)))
                    "\a")
            pieces))
    (setq text (apply #'concat (nreverse (cons "\e]7771\a" pieces))))
    (if (and target (not (framep target)))
        (send-string-to-terminal text target)
      (llm-test-probe--write text "/dev/tty"))))

(defconst llm-test-probe--end-mark ?\C-^
  "The byte that follows what the probe has asked a terminal to send.")

(defun llm-test-probe--ask-terminal (terminal bytes callback)
  "Have TERMINAL really send BYTES, and call CALLBACK once Emacs has read them.
Only real input makes a terminal's keyboard the current one, with its keymaps."
  (let ((mark (vector llm-test-probe--end-mark)))
    (define-key special-event-map mark
      (lambda ()
        (interactive)
        (define-key special-event-map mark nil)
        (funcall callback)))
    (llm-test-probe--send (list :echo (concat bytes mark)) terminal)))

(provide 'llm-test-probe-wire)
;;; llm-test-probe-wire.el ends here
