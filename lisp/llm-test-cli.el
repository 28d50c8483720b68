;;; llm-test-cli.el --- The command llm-test  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; What bin/llm-test starts.  The module reads the arguments, and this file sets
;; Emacs up as they say, and starts the task that does the work.

;;; Code:

(require 'llm-test)
(require 'llm-test-commands)
(require 'llm-test-explore)

(llm-test--declare-module
 llm-test--module-parse-arguments llm-test--module-folder-around llm-test--module-choose
 llm-test--module-last-failed llm-test--module-list llm-test--module-stamp llm-test--module-print
 llm-test--module-show-progress llm-test--module-interrupted-p)

;;;; The command line

(defun llm-test--cli-words ()
  "Return the command's own name and its arguments, and forget them.
They come in the environment, where Emacs cannot take one for an option."
  (cl-loop for number from 0
           for variable = (format "LLM_TEST_WORD_%d" number)
           while (getenv variable)
           ;; Each has a mark before it, since some systems drop an empty variable.
           collect (substring (getenv variable) 1)
           do (setenv variable nil)))

(defun llm-test--cli-option (plist)
  "Return the module's plist for the option of the setting with PLIST, or nil."
  (when-let* ((topic (plist-get plist :topic))
              (plain (lambda (text)
                       (replace-regexp-in-string "\\[\\([^]]*\\)]([^)]*)" "\\1" text))))
    (let ((default (eval (plist-get plist :default) t))
          (variable (plist-get plist :environment))
          (kind (plist-get plist :kind)))
      (list :variable variable :name (substring (llm-test--option-for variable) 2) :topic topic
            :meaning (funcall plain (plist-get plist :meaning))
            :default (cond ((plist-get plist :shown) (funcall plain (plist-get plist :shown)))
                           ((eq default t) "1")
                           (default (format "%s" default)))
            :is-switch (and (equal kind '(choice t nil)) (not default))
            :choices (vconcat (and (eq (car-safe kind) 'choice) (not (memq t kind))
                                   (mapcar #'symbol-name (cdr kind))))
            :is-list (eq kind 'list)))))

(defun llm-test--cli-parse (arguments)
  "Return the module's plist for ARGUMENTS.  Exit if a text is all they ask for."
  (let* ((options (delq nil (mapcar (lambda (setting) (llm-test--cli-option (cdr setting)))
                                    llm-test--settings)))
         (parsed (llm-test--module-parse-arguments (vconcat arguments) (vconcat options))))
    (pcase (plist-get parsed :status)
      ('nil parsed)
      (0 (llm-test--module-print (plist-get parsed :text) t)
         (kill-emacs 0))
      (status (message "%s" (plist-get parsed :text))
              (kill-emacs status)))))

;;;; Hints

(defvar llm-test--cli-program "llm-test"
  "The command as its user calls it.")

(defvar llm-test--cli-context nil
  "The options without which another command would not find the same tests.")

(defun llm-test--cli-note-context (program invocation)
  "Keep what a hint has to repeat of PROGRAM and of the plist INVOCATION."
  (let ((each (lambda (option key)
                (seq-mapcat (lambda (value) (list option value)) (plist-get invocation key))))
        (directory (plist-get invocation :directory)))
    (setq llm-test--cli-program (if (equal (executable-find "llm-test") program) "llm-test" program)
          llm-test--cli-context
          (append (and directory (list "-C" directory))
                  (funcall each "-L" :load-path) (funcall each "--load" :files-to-load)
                  (funcall each "--emacs" :emacsen)
                  (seq-mapcat (pcase-lambda (`(,option . ,value))
                                (and (member option '("--specs" "--confine" "--readable" "--env"))
                                     (list option value)))
                              llm-test--options)))))

(defun llm-test--cli-line (command &rest more)
  "Return the shell's line for COMMAND in this run's context, with the words MORE."
  (string-join (append (mapcar #'llm-test--shell-word
                               `(,llm-test--cli-program ,command ,@llm-test--cli-context))
                       more)
               " "))

(defun llm-test--cli-hints (has-model)
  "Return the module's plist of hints for the command.  It may be one HAS-MODEL."
  (let ((hint (lambda (words &rest line)
                (concat words ", run:\n  " (apply #'llm-test--cli-line (delq nil line)))))
        (model (cond ((assoc "--model" llm-test--options)
                      (concat "--model "
                              (llm-test--shell-word (llm-test--setting "LLM_TEST_MODEL"))))
                     ((not has-model) "--model API/MODEL"))))
    (list :command (llm-test--cli-line "run" "⟨test⟩")
          :details (funcall hint "To see its steps and its screen" "run" "--verbose" "⟨test⟩")
          :record (funcall hint "To record it, type C-c , h on it in Emacs, or with a model"
                           "record" model "⟨test⟩")
          :accept (funcall hint "If the package is right" "accept" "⟨test⟩")
          :update (funcall hint "To update it" "update" "⟨test⟩")
          :record-all (funcall hint "To record them, type C-c , h on each in Emacs, or with a model"
                               "run" "--mode auto" model)
          :update-all (funcall hint "To update them" "update"))))

;;;; Setting Emacs up

(defun llm-test--cli-existing (name option)
  "Return the absolute name of the file NAME, which OPTION has.  It must exist."
  (unless (file-exists-p name)
    (user-error "%s names %s, which does not exist" option name))
  (expand-file-name name))

(defun llm-test--cli-find-emacs (name)
  "Return the file of the Emacs NAME, which the option --emacs has."
  (let* ((program (llm-test--find-emacs name "--emacs"))
         (version (llm-test--version program)))
    (unless (and version (version<= "28.1" version))
      (user-error "--emacs names %s, which is not Emacs 28.1 or later" name))
    program))

(defun llm-test--cli-set-up (invocation)
  "Give this Emacs the folders, packages and settings that INVOCATION asks for."
  (when-let* ((folder (plist-get invocation :directory)))
    (cd-absolute (llm-test--cli-existing folder "-C")))
  ;; A site may set the load path up, but its messages are not the command's.
  (let ((inhibit-message t))
    (load "site-start" t t)
    (package-initialize))
  (setq load-path (append (mapcar (lambda (folder) (llm-test--cli-existing folder "-L"))
                                  (plist-get invocation :load-path))
                          load-path)
        llm-test--command-folder
        (file-name-as-directory (llm-test--module-folder-around
                                 (expand-file-name default-directory)
                                 (llm-test--setting "LLM_TEST_SPECS"))))
  (seq-doseq (file (plist-get invocation :files-to-load))
    (load (llm-test--cli-existing file "--load") nil t t))
  (when-let* ((programs (mapcar #'llm-test--cli-find-emacs (plist-get invocation :emacsen))))
    (setq llm-test-emacs-executable (car programs))
    (pcase (and (cdr programs) (plist-get invocation :command))
      ('nil)
      ((or "run" "record" "update") (setq llm-test--further-emacsen (cdr programs)))
      ("accept" (setq llm-test-other-emacsen (append (cdr programs) llm-test-other-emacsen)))
      (command (user-error "The command %s takes only one --emacs" command))))
  ;; A wrong value is a wrong use here, and not an error of each test.
  (mapc #'llm-test--setting (mapcar #'car llm-test--settings))
  (llm-test--shard)
  (llm-test--readable-paths))

;;;; Running tests

(defun llm-test--cli-register ()
  "Register the specs as they are now: those of --load, or else the usual ones."
  (unless (or llm-test--registered (file-exists-p (llm-test--usual-folder)))
    (llm-test--refuse "There are no specs, since %s does not exist.  To get a first one, run:\n  %s"
                      (file-relative-name (llm-test--usual-folder)) (llm-test--cli-line "init")))
  (pcase-dolist (`(,folder ,keywords) (or (reverse llm-test--registered)
                                          `((,(llm-test--usual-folder)
                                             ,(llm-test--default-keywords)))))
    (llm-test--register folder keywords))
  (llm-test--warn-of-nested-specs))

(defun llm-test--cli-choose (patterns names)
  "Return those of the tests NAMES that the vector PATTERNS chooses."
  (mapcar #'intern (llm-test--module-choose (llm-test--handles names) patterns
                                            (expand-file-name default-directory))))

(defun llm-test--cli-state ()
  "Return the module's plist of where the names of the red tests are kept."
  (list :state-folder (expand-file-name "llm-test" (or (llm-test--getenv "XDG_STATE_HOME")
                                                       "~/.local/state"))
        :spec-folders (vconcat (mapcar #'car llm-test--registered))))

(defun llm-test--cli-run-once (invocation)
  "Run the tests that INVOCATION chooses, and return the status."
  (llm-test--cli-register)
  (let* ((names (llm-test--of-this-run (funcall llm-test--choose-function
                                                (llm-test--registered-names))))
         (emacs-name (lambda (program) (concat "Emacs " (llm-test--version program)))))
    (when (plist-get invocation :last-failed)
      (setq names (seq-intersection
                   names (mapcar #'intern (llm-test--module-last-failed (llm-test--cli-state)))))
      (unless names
        (llm-test--say "llm-test: none of these tests was red last time")))
    (let ((task (llm-test--start-task
                 `( :kind "run" :last-failed ,(llm-test--cli-state)
                    :emacsen ,(vconcat (mapcar emacs-name (cons (llm-test--child-program)
                                                                llm-test--further-emacsen)))
                    ,@(llm-test--run-options))
                 names #'ignore)))
      (llm-test--serve-until task #'ignore)
      (let ((ending (llm-test--finish-task task)))
        (unless (string-empty-p (plist-get ending :text))
          (llm-test--say (plist-get ending :text)))
        (plist-get ending :status)))))

(defun llm-test--cli-watch (invocation)
  "Run the tests of INVOCATION after each save, until the user interrupts that."
  (let* ((folders (vconcat (or (mapcar #'car llm-test--registered)
                               (list (llm-test--usual-folder)))))
         (stamp (lambda () (llm-test--module-stamp folders llm-test--command-folder)))
         before)
    (while (not (llm-test--module-interrupted-p))
      (let ((now (funcall stamp)))
        (if (equal now before)
            (sleep-for 0.2)
          (when before
            (llm-test--say (format-time-string "\n--- Saved at %T ---")))
          (setq before now)
          (condition-case problem
              (llm-test--cli-run-once invocation)
            (user-error (llm-test--say (error-message-string problem))))
          (llm-test--module-show-progress "Waiting for a save; C-c stops"))))
    (llm-test--module-show-progress nil)
    ;; A shell expects this of a program that its user has interrupted.
    (kill-emacs 130)))

(defun llm-test--cli-origin ()
  "Return the address from which llm-test was cloned, or nil."
  (let ((repository (expand-file-name "../.git" (llm-test--source-directory))))
    (car (ignore-errors (process-lines "git" "--git-dir" repository "remote" "get-url" "origin")))))

(defun llm-test--cli-init ()
  "Write the project's first files, and exit."
  (let ((llm-test--chooser "The search for a first test"))
    (llm-test--list-in-batch (lambda ()
                               `( :kind "init" :origin ,(llm-test--cli-origin)
                                  :explore-command ,(llm-test--cli-line "explore")
                                  :run-command ,(llm-test--cli-line "run")
                                  ,@(llm-test--explore-options)))
                             t)))

(defun llm-test--cli-dispatch (invocation)
  "Do what INVOCATION asks for, and exit."
  (let* ((operands (plist-get invocation :operands))
         (command (plist-get invocation :command))
         (patterns (if (equal command "compare") [] operands)))
    (setq llm-test--choose-function (apply-partially #'llm-test--cli-choose patterns)
          llm-test--has-patterns (length> patterns 0))
    (when (member command '("record" "update"))
      (push (cons "--mode" command) llm-test--options))
    (pcase command
      ((or "run" "record" "update")
       (if (plist-get invocation :watch)
           (llm-test--cli-watch invocation)
         (kill-emacs (llm-test--cli-run-once invocation))))
      ("list" (llm-test--cli-register)
       (let ((names (funcall llm-test--choose-function (llm-test--registered-names))))
         (llm-test--say (apply #'llm-test--module-list (llm-test--handles names)
                               (expand-file-name default-directory) (llm-test--frame-size)))))
      ("init" (llm-test--cli-init))
      ("accept" (llm-test--cli-register) (llm-test-accept))
      ("explore" (llm-test-explore))
      ("compare" (apply #'llm-test-compare (append operands nil)))
      ("mutate" (llm-test--cli-register) (llm-test-mutate))
      ("coverage" (llm-test-coverage))
      ("mcp" (llm-test-mcp))
      ("prune" (llm-test-prune-recordings))
      ("merge" (apply #'llm-test-merge-reports (append operands nil))))
    (kill-emacs 0)))

;;;###autoload
(defun llm-test-cli (&rest words)
  "Do what the command llm-test does with the arguments WORDS, and exit.
Without WORDS, take those that bin/llm-test was given."
  (condition-case problem
      (pcase-let ((`(,program . ,arguments) (if words
                                                (cons "llm-test" words)
                                              (llm-test--cli-words)))
                  (text-quoting-style 'grave))
        (llm-test--load-module)
        (let ((invocation (llm-test--cli-parse arguments)))
          (setq llm-test--hints-function #'llm-test--cli-hints
                llm-test--options (mapcar (lambda (pair)
                                            (cons (llm-test--option-for (aref pair 0))
                                                  (aref pair 1)))
                                          (plist-get invocation :settings)))
          (llm-test--cli-note-context program invocation)
          (llm-test--cli-set-up invocation)
          (llm-test--cli-dispatch invocation)))
    (error (llm-test--usage-error "%s" (error-message-string problem)))))

(provide 'llm-test-cli)
;;; llm-test-cli.el ends here
