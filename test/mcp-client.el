;;; mcp-client.el --- A small client of the MCP server, for tests  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; Starts the server in the project, and keeps every message that it sends.
;; Anything on its standard output that is not JSON is an error.

;;; Code:

(require 'support)

(defvar mcp-client-server nil
  "The process of the server.")

(defvar mcp-client-test "llm-test/a/1"
  "The test that `mcp-client-act' acts in.")

(defun mcp-client-start (env arguments)
  "Start a server with the entries of ENV, and with ARGUMENTS before its own."
  (let ((process-environment (support-environment env)))
    (make-process :name "mcp" :connection-type 'pipe :coding 'utf-8-unix :noquery t
                  :stderr (make-pipe-process :name "mcp-log" :noquery t :sentinel #'ignore)
                  :buffer (generate-new-buffer " mcp") :sentinel #'ignore
                  :command `(,support-emacs "-Q" "--batch" "-L" ,support-lisp "-l" "llm-test"
                                            ,@arguments "-f" "llm-test-mcp"))))

(cl-defmacro mcp-client-with ((&key env arguments) &rest body)
  "Evaluate BODY with a server that has ENV and ARGUMENTS."
  (declare (indent 1) (debug (sexp body)))
  `(let ((mcp-client-server (mcp-client-start ,env ,arguments)))
     (unwind-protect (progn ,@body)
       (kill-buffer (process-buffer mcp-client-server)))))

(defun mcp-client-messages ()
  "Return what the server has sent so far, as alists."
  (with-current-buffer (process-buffer mcp-client-server)
    (mapcar (lambda (line)
              (let ((json-array-type 'list) (json-false nil))
                (json-read-from-string line)))
            (butlast (split-string (buffer-string) "\n")))))

(defun mcp-client-write (message)
  "Send MESSAGE, which is a line or a plist."
  (process-send-string mcp-client-server
                       (concat (if (stringp message) message (json-encode message)) "\n")))

(defun mcp-client-send (method &rest params)
  "Send a request for METHOD with the plist PARAMS, and return its id."
  (let ((id (1+ (or (process-get mcp-client-server 'id) 0))))
    (process-put mcp-client-server 'id id)
    (mcp-client-write (list :jsonrpc "2.0" :id id :method method :params params))
    id))

(defun mcp-client-find (key value)
  "Return the first message that has VALUE under KEY, if there is one yet."
  (seq-find (lambda (message) (member (cons key value) message)) (mcp-client-messages)))

(defun mcp-client-await (key value)
  "Return the first message that has VALUE under KEY, once there is one."
  (support-wait (lambda ()
                  (or (mcp-client-find key value)
                      (unless (process-live-p mcp-client-server)
                        (error "The server has ended"))))))

(defun mcp-client-ask (method &rest params)
  "Return the response to a request for METHOD with PARAMS."
  (mcp-client-await 'id (apply #'mcp-client-send method params)))

(defun mcp-client-begin (tool &rest arguments)
  "Call TOOL with ARGUMENTS, and return the call's id once it has told of progress."
  (let ((token (format "%s" (gensym))))
    (prog1 (mcp-client-send "tools/call" :name tool :arguments arguments
                            :_meta (list :progressToken token))
      (support-wait (lambda ()
                      (seq-some (lambda (message)
                                  (let-alist message (equal .params.progressToken token)))
                                (mcp-client-messages)))))))

(defun mcp-client-cancel (id)
  "Cancel the call with ID."
  (mcp-client-write `(:jsonrpc "2.0" :method "notifications/cancelled" :params (:requestId ,id))))

(defun mcp-client-call (tool &rest arguments)
  "Return the text that TOOL gives for ARGUMENTS.  An error's must say so."
  (let-alist (mcp-client-ask "tools/call" :name tool :arguments arguments)
    (let ((text (alist-get 'text (car .result.content))))
      (should (eq .result.isError (string-prefix-p "ERROR" text)))
      text)))

(defun mcp-client-act (tool &rest arguments)
  "Return the text that TOOL gives for ARGUMENTS in `mcp-client-test'."
  (apply #'mcp-client-call tool :test mcp-client-test arguments))

(defun mcp-client-expect (text &rest wanted)
  "Fail unless TEXT has each of the texts WANTED."
  (apply #'support-expect (list 0 text) 0 wanted))

(provide 'mcp-client)
;;; mcp-client.el ends here
