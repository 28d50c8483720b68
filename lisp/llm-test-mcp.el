;;; llm-test-mcp.el --- Serve llm-test to a coding agent  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; The module speaks the Model Context Protocol.  This file carries its
;; requests to the children, and reads the specs again whenever it asks.

;;; Code:

(require 'llm-test)
(require 'llm-test-explore)
(require 'llm-test-mutate)

(defconst llm-test--mcp-hints
  '( :details "To see more, call start-test with resume, which stops at the step that fails."
     :accept "If the package is meant to show this now, call accept."
     :record "To record it, call start-test; with resume, it keeps the steps that hold."
     :update "To update it, call start-test with resume, or run-tests with update."
     :record-all "To record them, call start-test for each."
     :update-all "To update them, call run-tests with update.")
  "The module's plist of how an agent goes on.")

(defvar llm-test--mcp-patience 45
  "Seconds after which a long call is answered.  Codex gives up on one after 60.")

(defun llm-test--mcp-specs (registrations)
  "Register each (FOLDER . KEYWORDS) of REGISTRATIONS anew.
Return the module's answer to a question for specs."
  (let* ((warnings nil)
         (llm-test--warn (lambda (warning) (push warning warnings)))
         (names (seq-mapcat (pcase-lambda (`(,folder . ,keywords))
                              (and (file-exists-p folder) (llm-test--register folder keywords)))
                            registrations)))
    (llm-test--warn-of-nested-specs)
    (cons (llm-test--handles (append names (llm-test--starts-in (mapcar #'car registrations))))
          (vconcat (nreverse warnings)))))

(defun llm-test--mcp-options (folders)
  "Return the module's plist of options for a server of the specs in FOLDERS."
  (pcase-let ((`(,width ,height) (llm-test--frame-size)))
    (list :kind "mcp" :mutation `(:serves-mcp t ,@(llm-test--mutation-options))
          :exploring `(:serves-mcp t ,@(llm-test--explore-options))
          :spec-folders (vconcat folders) :width width :height height
          :patience llm-test--mcp-patience
          ;; If children must be confined and cannot be, none runs at all.
          :confines (condition-case nil (llm-test--confine-p) (user-error t)))))

;;;###autoload
(defun llm-test-mcp ()
  "Serve the Model Context Protocol on standard input and output, in batch.
The specs are those that are registered, or else those of the usual folder.
Emacs exits when the input ends."
  (unless noninteractive
    (user-error "Only a batch Emacs can serve MCP; start one with -l llm-test -f llm-test-mcp"))
  ;; Some clients start a server there, and the agent would then find no package to test.
  (when (and (not llm-test--registered) (llm-test--holds-home-p (llm-test--start-folder)))
    (llm-test--usage-error "The MCP server was started in %s, which holds your home folder; \
start it as llm-test mcp -C FOLDER, or give Emacs --chdir FOLDER after --batch"
                           (expand-file-name default-directory)))
  (llm-test--load-module)
  (let* ((llm-test--chooser "An agent")
         (llm-test--hints-function (lambda (_) llm-test--mcp-hints))
         (registrations (or (mapcar (lambda (entry) (cons (car entry) (cadr entry)))
                                    (reverse llm-test--registered))
                            (list (cons (llm-test--usual-folder) (llm-test--default-keywords)))))
         (server (llm-test--start-task (llm-test--mcp-options (mapcar #'car registrations))
                                       nil #'ignore
                                       (apply-partially #'llm-test--mcp-specs registrations))))
    (llm-test--serve-until server #'ignore)
    (llm-test--exit-with (llm-test--finish-task server))))

(provide 'llm-test-mcp)
;;; llm-test-mcp.el ends here
