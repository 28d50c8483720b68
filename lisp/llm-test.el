;;; llm-test.el --- Plain-language tests of what a user sees  -*- lexical-binding: t; -*-

;; Version: 2.0.0
;; Package-Requires: ((emacs "28.1"))
;; Keywords: tools, lisp
;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; Describe in YAML what a user does and sees.  Each entry becomes an ERT
;; test in which a model drives a fresh Emacs and proves what it finds with
;; checks.  The run is recorded, and later runs replay it with no model.
;;
;;   (llm-test-register-tests "llm-tests")
;;
;; The idea and the interface are Andrew Hyatt's.

;;; Code:

(require 'cl-lib)
(require 'ert)
(require 'server)
(require 'llm-test-ert)
(require 'llm-test-run)
(require 'llm-test-selection)
(require 'llm-test-specs)
(require 'llm-test-watch)

(llm-test--declare-module
 llm-test--module-diff llm-test--module-poll llm-test--module-ignoring-sigpipe
 llm-test--module-send)

(autoload 'llm-test-run-at-point "llm-test-commands" nil t)
(autoload 'llm-test-update "llm-test-commands" nil t)
(autoload 'llm-test-accept "llm-test-accept" nil t)
(autoload 'llm-test-inspect "llm-test-inspect" nil t)
(autoload 'llm-test-record-by-hand "llm-test-inspect" nil t)
(autoload 'llm-test-spec-mode "llm-test-spec-mode" nil t)
(autoload 'llm-test-mcp "llm-test-mcp")
(autoload 'llm-test-mutate "llm-test-mutate" nil t)
(autoload 'llm-test-explore "llm-test-explore" nil t)
(autoload 'llm-test-compare "llm-test-explore" nil t)
(autoload 'llm-test-coverage "llm-test-explore" nil t)
(autoload 'llm-test-merge-reports "llm-test-commands")
(autoload 'llm-test-prune-recordings "llm-test-commands" nil t)

;;;###autoload
(defun llm-test-snapshot-diff (old new)
  "Return, as JSON, the changes between the JSON snapshots OLD and NEW."
  (llm-test--load-module)
  (llm-test--module-diff old new))

;;;; Serving the children

(defun llm-test--deliver (socket request)
  "Send REQUEST to the child that listens on SOCKET.
The answer comes through the terminal, so this does not wait for one, and a
busy child holds up no other.  The worker notices a child that is gone."
  (let* ((server-use-tcp nil)
         (print-length nil) (print-level nil)
         (form `(llm-test-probe-accept ',request))
         ;; A long request does not fit the socket's buffer.
         (seconds (if (> (string-bytes (prin1-to-string form)) 4000) 5 0)))
    (llm-test--module-ignoring-sigpipe
     (lambda ()
       (ignore-errors (with-timeout (seconds) (server-eval-at socket form)))))))

(defun llm-test--serve (task seconds)
  "Act on the events of TASK, waiting up to SECONDS for the first."
  (dolist (event (llm-test--module-poll (llm-test--task-handle task) (float seconds)))
    (pcase event
      (`(deliver ,socket ,request) (llm-test--deliver socket request))
      (`(ask . ,question) (apply #'llm-test--answer task question))
      (`(notice "log" ,text) (message "%s" text))
      (`(notice "ended" ,_) (setf (llm-test--task-ended task) t))
      (`(notice "prompt" ,prompt)
       (llm-test--module-send (llm-test--task-handle task)
                              (funcall (llm-test--task-on-notice task) "prompt" prompt)))
      (`(notice . ,notice) (apply (llm-test--task-on-notice task) notice)))))

(defun llm-test--serve-until (task done-p)
  "Serve TASK until it has ended, or the function DONE-P returns non-nil."
  (while (not (or (llm-test--task-ended task) (funcall done-p)))
    ;; Between these short waits, Emacs notices a quit.
    (llm-test--serve task 0.05)
    (unless noninteractive
      (accept-process-output nil 0)
      (redisplay t))))

;;;; The body of a test

(define-error 'llm-test-error "The test reached no verdict")

(defun llm-test--await-result (selection start)
  "Return the next result of SELECTION, after starting START more tests."
  (let ((task (llm-test--selection-task selection)))
    (llm-test--module-send (llm-test--task-handle task)
                           (list :start start :is-watched (llm-test--watched-p)))
    (llm-test--serve-until task (lambda () (llm-test--selection-results selection)))
    (or (pop (llm-test--selection-results selection))
        '(:outcome "error" :reason "The run has stopped; its last message says why."))))

(defun llm-test--result (selection start)
  "Return the next result of SELECTION, and print what there is to say of it.
START is as `llm-test--with-selection' gives it."
  (let ((result (if start
                    (llm-test--await-result selection start)
                  '(:outcome "skipped" :reason "left out by LLM_TEST_SHARD or LLM_TEST_ONLY"))))
    ;; ERT indents what it prints, and `compile' needs the place in the first column.
    (when (and (plist-get result :message)
               (or noninteractive (member (plist-get result :outcome) '("passed" "skipped"))))
      (message "%s" (plist-get result :message)))
    (when (and noninteractive (plist-get result :annotation))
      (message "%s" (plist-get result :annotation)))
    result))

(defun llm-test--visit-line (file line)
  "Visit FILE at LINE in another window, as it is on disk unless it is modified."
  (when-let* ((buffer (find-buffer-visiting file))
              ((not (or (buffer-modified-p buffer) (verify-visited-file-modtime buffer)))))
    (with-current-buffer buffer
      (revert-buffer t t t)))
  (find-file-other-window file)
  (goto-char (point-min))
  (forward-line (1- line)))

(defun llm-test--with-links (account)
  "Return ACCOUNT with a link to each place in the source that it names."
  (with-temp-buffer
    (save-excursion (insert account))
    (while (re-search-forward "  at \\(\\(.+\\):\\([0-9]+\\)\\)$" nil t)
      (let ((file (expand-file-name (match-string 2)))
            (line (string-to-number (match-string 3))))
        (make-text-button (match-beginning 1) (match-end 1)
                          'follow-link t 'font-lock-face 'button
                          'action (lambda (_) (llm-test--visit-line file line)))))
    (buffer-string)))

(defun llm-test--body (name)
  "Run the test NAME as the body of its ERT test."
  (let ((test (ert-get-test name)))
    ;; Until there is a verdict: to ERT, any error is the failure that was expected.
    (setf (ert-test-expected-result-type test) :passed)
    (let* ((result (llm-test--with-selection test #'llm-test--result))
           (outcome (plist-get result :outcome))
           (reason (plist-get result :reason))
           (details (plist-get result :message)))
      (when (plist-get result :seconds)
        (llm-test--ert-note-duration test (plist-get result :seconds)))
      (when (and (plist-get result :expects-failure) (not (equal outcome "error")))
        (setf (ert-test-expected-result-type test) :failed))
      (llm-test--ert-explaining name (and details (not noninteractive)
                                          (llm-test--with-links details))
                                (lambda ()
                                  (pcase outcome
                                    ("passed")
                                    ("skipped" (ert-skip reason))
                                    ("failed" (ert-fail reason))
                                    (_ (signal 'llm-test-error (list reason)))))))))

;;;; Registering

(defun llm-test--strings (keyword value)
  "Return VALUE, the argument KEYWORD, as a list of strings."
  (let ((strings (if (stringp value) (list value) value)))
    (unless (and (proper-list-p strings) (seq-every-p #'stringp strings))
      (llm-test--refuse "%s must be a list of strings" keyword))
    strings))

(defun llm-test--enter (keywords handle test)
  "Make the entry for HANDLE and the plist TEST, and return its name.
KEYWORDS are what it was registered with."
  (let ((name (intern (plist-get test :name))))
    (put name 'llm-test--entry
         (make-llm-test--entry :handle handle :file (plist-get test :file)
                               :keywords keywords :facts test))
    name))

(defun llm-test--define (keywords handle test)
  "Define the ERT test for HANDLE and the plist TEST, and return its name.
KEYWORDS are what it was registered with."
  (let ((name (llm-test--enter keywords handle test))
        (failure (plist-get test :expected-failure)))
    (llm-test--ert-define
     (make-ert-test :name name
                    :documentation (plist-get test :description)
                    :tags (cons 'llm-test (mapcar #'intern (plist-get test :tags)))
                    :expected-result-type (if failure :failed :passed)
                    :body (lambda () (llm-test--body name))))
    name))

(defun llm-test--forget (folder)
  "Remove the tests that were registered from FOLDER."
  (let (files)
    (dolist (name (cddr (assoc folder llm-test--registered)))
      (when-let* ((entry (get name 'llm-test--entry)))
        (push (llm-test--entry-file entry) files))
      (put name 'llm-test--entry nil)
      (ert-make-test-unbound name))
    (mapc #'llm-test--ert-forget-file (delete-consecutive-dups files)))
  (setq llm-test--registered (assoc-delete-all folder llm-test--registered)))

(defun llm-test--note-files (names)
  "Let ERT find the tests NAMES in their specs.  Those of one file are together."
  (llm-test--ert-find-definitions-with #'llm-test--line-in-this-buffer)
  (let ((file-of (lambda (name) (llm-test--entry-file (get name 'llm-test--entry)))))
    (while names
      (let ((file (funcall file-of (car names)))
            together)
        (while (and names (equal (funcall file-of (car names)) file))
          (push (pop names) together))
        (llm-test--ert-note-file file together)))))

(defun llm-test--register (folder keywords)
  "Replace the tests of FOLDER with those that it holds now.  KEYWORDS go to them."
  ;; Nearly all that this allocates stays in use, so collecting would be in vain.
  (pcase-let* ((gc-cons-threshold most-positive-fixnum)
               (`(,groups ,starts) (llm-test--read-with-starts folder))
               (tests (mapcan #'cddr groups)))
    (dolist (other (mapcar #'car llm-test--registered))
      (when (or (not (file-directory-p other)) (file-equal-p other folder))
        (llm-test--forget other)))
    (pcase-dolist (`(,_ . ,test) tests)
      (when-let* ((name (intern (plist-get test :name)))
                  (twin (and (ert-test-boundp name) (get name 'llm-test--entry))))
        (llm-test--refuse "%s: %s is also the name of a test in %s; rename one of the groups"
                          (plist-get test :file) name (llm-test--entry-file twin))))
    (let ((names (mapcar (lambda (test) (llm-test--define keywords (car test) (cdr test)))
                         tests)))
      (push `(,folder ,keywords ,@names) llm-test--registered)
      (setf (alist-get folder llm-test--starts nil nil #'equal)
            (mapcar (lambda (start) (llm-test--enter keywords (car start) (cdr start))) starts))
      (llm-test--note-files names)
      names)))

;;;###autoload
(cl-defun llm-test-register-tests
    (directory &rest keywords &key provider extra-load-path init-forms env &allow-other-keys)
  "Define one ERT test for each entry of the YAML specs in DIRECTORY.
Return their names.  Calling this again replaces that folder's tests.

Of the KEYWORDS, PROVIDER overrides `llm-test-provider'.  The folders of
EXTRA-LOAD-PATH, or of its alias :load-path, join the child's `load-path',
and the list INIT-FORMS is evaluated there.  ENV lists the names of
environment variables to pass on, or NAME=value strings.

The project's own libraries are on the child's `load-path' in any case, before
every folder outside the project."
  (interactive (list (llm-test--read-folder "Register the specs in: ")))
  (cl-loop for key in keywords by #'cddr
           unless (memq key '(:provider :extra-load-path :load-path :init-forms :env))
           do (llm-test--refuse "%s is not one of :provider, :extra-load-path, :init-forms and :env"
                                (if (symbolp key) key "An argument")))
  (unless (proper-list-p init-forms)
    (llm-test--refuse ":init-forms must be a list of forms"))
  (let* ((folders (append (llm-test--strings :extra-load-path extra-load-path)
                          (llm-test--strings :load-path (plist-get keywords :load-path))))
         (names (llm-test--register (llm-test--folder directory)
                                    (list :provider provider :init-forms init-forms
                                          :env (llm-test--strings :env env)
                                          :extra-load-path (mapcar #'expand-file-name folders)))))
    (when (called-interactively-p 'interactive)
      (message "Registered %d tests; run them with M-x ert" (length names)))
    names))

(defun llm-test--register-by-default (&rest _)
  "Register the usual folder, unless specs have been registered."
  (unless llm-test--registered
    (condition-case problem
        (llm-test--register (llm-test--usual-folder) (llm-test--default-keywords))
      ;; ERT would exit with this status too, but without the message.
      (user-error (llm-test--usage-error "%s" (error-message-string problem))))))

;;;; Editing

(defvar llm-test--command-map
  (let ((map (make-sparse-keymap)))
    (define-key map (kbd "C-c , r") #'llm-test-run-at-point)
    (define-key map (kbd "C-c , i") #'llm-test-inspect)
    (define-key map (kbd "C-c , a") #'llm-test-accept)
    (define-key map (kbd "C-c , u") #'llm-test-update)
    (define-key map (kbd "C-c , h") #'llm-test-record-by-hand)
    (define-key map (kbd "C-c , e") #'llm-test-explore)
    map)
  "The keys for the test at point, in a spec, a script and `*ert*'.")

(defun llm-test--add-keys-to-results ()
  "Give this buffer of ERT's results the keys for the test at point."
  (use-local-map (make-composed-keymap llm-test--command-map (current-local-map))))

(add-hook 'ert-results-mode-hook #'llm-test--add-keys-to-results)

;; This is copied into the autoloads, so that opening other files loads nothing.
;;;###autoload
(progn
  (defun llm-test-spec-mode-if-wanted ()
    "Turn `llm-test-spec-mode' on if this buffer visits a spec or a script.
Those are the YAML files of a registered folder, or of one called `llm-tests'."
    (when (and buffer-file-name (string-match-p "\\.ya?ml\\'" buffer-file-name)
               (not (file-remote-p buffer-file-name)))
      (let ((folder (replace-regexp-in-string "/\\(?:recordings/[^/]+/\\)?[^/]+\\'" "/"
                                              buffer-file-name t t)))
        (when (or (string-suffix-p "/llm-tests/" folder)
                  (assoc folder (bound-and-true-p llm-test--registered) #'file-equal-p))
          (llm-test-spec-mode)))))
  (add-hook 'after-change-major-mode-hook #'llm-test-spec-mode-if-wanted))

;;;; Batch runs

;; ERT has no hook for its start.
(when (and noninteractive
           (string-match-p
            "\n\\(?:-l\n\\|--?load[\n=]\\)\\(?:.*/\\)?llm-test\\(?:\\.elc?\\)?\n"
            (concat (string-join command-line-args "\n") "\n")))
  (advice-add 'ert-run-tests :before #'llm-test--register-by-default))

(provide 'llm-test)
;;; llm-test.el ends here
