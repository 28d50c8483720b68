;;; support.el --- A project and a scripted model, for tests  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; Tests meet llm-test as a maintainer does: a batch Emacs runs on a folder of
;; specs.  The model is a script that this Emacs serves on loopback.

;;; Code:

(require 'cl-lib)
(require 'ert)
(require 'json)
(require 'subr-x)

(defconst support-root
  (expand-file-name ".." (file-name-directory (or load-file-name buffer-file-name)))
  "The top folder of the checkout.")

(defconst support-emacs (expand-file-name invocation-name invocation-directory)
  "The Emacs under test.")

(defconst support-key "sk-test-5ecret-0123456789"
  "The API key that runs are given.")

(defconst support-pass '((pass-test :reason "As described."))
  "A turn that passes.")

(defconst support-proven `((check :expectation "alive" :elisp "(frame-live-p (selected-frame))")
                           ,@support-pass)
  "A turn that takes a check which holds, and passes.")

(defconst support-unconfined '("LLM_TEST_CONFINE=0")
  "The environment of a run whose child writes into the project.
A child that runs tests itself does.")

(defvar support-lisp (expand-file-name "lisp" support-root)
  "The folder that a controller loads llm-test from.")

(defvar support-requests nil
  "The requests of the latest run as (HEAD . BODY), newest first.")

(defvar support-latency 0
  "Seconds that the model takes for each reply.")

(defvar support-wait-seconds 300
  "Seconds after which `support-wait' gives up.
A test whose failure is that something never happens binds it lower.")

;;;; The project

(defun support-write (file text)
  "Write TEXT to FILE, and make its folder."
  (make-directory (file-name-directory (expand-file-name file)) t)
  (let ((coding-system-for-write 'utf-8-unix))
    (write-region text nil file nil 'quiet)))

(defun support-read (file)
  "Return the text of FILE."
  (with-temp-buffer
    (let ((coding-system-for-read 'utf-8-unix))
      (insert-file-contents file))
    (buffer-string)))

(defun support-spec (&rest lines)
  "Write a spec with one test, and with LINES after its description."
  (support-write "llm-tests/a.yaml"
                 (concat "group: a\ntests:\n  - description: Do as the script says.\n"
                         (mapconcat (lambda (line) (concat "    " line "\n")) lines ""))))

(defun support-numbered (count)
  "Write a spec with COUNT tests, and return the word that tells each apart."
  (let ((words (mapcar (lambda (n) (format "CASE%04d" n)) (number-sequence 1 count))))
    (support-write "llm-tests/a.yaml"
                   (concat "group: a\ntests:\n"
                           (mapconcat (lambda (word) (format "  - Do %s.\n" word)) words "")))
    words))

(defun support-scripts (&optional folder)
  "Return the scripts of the spec folder FOLDER, or else of the usual one."
  (file-expand-wildcards (concat (or folder "llm-tests") "/recordings/*/*.yaml")))

(defun support-screens (script)
  "Return the file of screens that belongs to SCRIPT."
  (concat (file-name-sans-extension script) ".screens"))

(defmacro support-project (&rest body)
  "Evaluate BODY in a fresh project folder that has a spec with one test."
  (declare (indent 0) (debug t))
  (let ((folder (make-symbol "folder")))
    `(let* ((,folder (file-name-as-directory (make-temp-file "project" t)))
            (default-directory ,folder))
       (unwind-protect (progn (support-spec) ,@body)
         (delete-directory ,folder t)))))

(defmacro support-deftest (name &rest body)
  "Define the ERT test NAME, which evaluates BODY in a fresh project."
  (declare (indent 1) (debug t))
  `(ert-deftest ,name () (support-project ,@body)))

(defun support-wait (condition)
  "Return the value of the function CONDITION once it is non-nil."
  (with-timeout (support-wait-seconds (error "Waited in vain"))
    (cl-loop thereis (funcall condition) do (accept-process-output nil 0.005))))

(defun support-need-x ()
  "Skip the test unless this Emacs can have a graphical frame."
  (unless (fboundp 'x-export-frames)
    (ert-skip "This Emacs has no X with Cairo")))

(defun support-need-landlock (abi)
  "Skip the test unless the kernel's Landlock has the version ABI."
  (unless (and (eq system-type 'gnu/linux)
               (>= (read (car (process-lines "perl" "-le" "print syscall(444, 0, 0, 1)"))) abi))
    (ert-skip (format "This needs Landlock's ABI %d" abi))))

(defun support-alive-p (pid)
  "Return non-nil if the process PID runs."
  (not (member (alist-get 'state (process-attributes pid)) '(nil "Z"))))

;;;; The model

(defun support--tool-call (call)
  "Return CALL, which is (TOOL . PLIST), as Chat Completions writes it."
  `((id . "call")
    (function (name . ,(car call))
              (arguments . ,(json-encode (or (cdr call) (make-hash-table)))))))

(defun support--reply (turn)
  "Return the status and the body of the reply for TURN.
A turn is a call (TOOL . PLIST), a list of calls, or (STATUS . BODY)."
  (if (integerp (car turn))
      turn
    (let* ((calls (if (symbolp (car turn)) (list turn) turn))
           (message `((role . "assistant")
                      (tool_calls . ,(vconcat (mapcar #'support--tool-call calls))))))
      (cons 200 (json-encode `((choices . [((message . ,message))])
                               (usage (prompt_tokens . 1000) (completion_tokens . 10))))))))

(defun support--answer (connection scripts review head body)
  "Answer HEAD and BODY on CONNECTION, from SCRIPTS or with REVIEW."
  (push (cons head body) support-requests)
  (let* ((script (and (string-search "\"send-keys\"" body)
                      (cl-find-if (lambda (script) (string-search (car script) body)) scripts)))
         (turn (if script
                   (or (pop (cdr script)) '(fail-test :reason "The script ran out."))
                 review))
         (pause (if (eq (car turn) :after) (cadr turn) support-latency))
         (reply (support--reply (if (eq (car turn) :after) (cddr turn) turn)))
         (bytes (encode-coding-string (cdr reply) 'utf-8))
         (response (format "HTTP/1.1 %d X\r\ncontent-length: %d\r\n\r\n%s"
                           (car reply) (length bytes) bytes))
         (send (lambda ()
                 (when (process-live-p connection)
                   (process-send-string connection response)))))
    (if (zerop pause) (funcall send) (run-with-timer pause nil send))))

(defun support--serve (scripts review)
  "Return a server that plays SCRIPTS, and answers a review with REVIEW."
  (make-network-process
   :name "model" :server 128 :host "127.0.0.1" :service t :noquery t :coding 'binary
   :sentinel #'ignore
   :filter (lambda (connection chunk)
             (let* ((text (concat (process-get connection 'text) chunk))
                    (end (string-search "\r\n\r\n" text))
                    (whole (and end (string-match "content-length: \\([0-9]+\\)" text)
                                (>= (- (length text) end 4)
                                    (string-to-number (match-string 1 text))))))
               (process-put connection 'text (unless whole text))
               (when whole
                 (support--answer connection scripts review
                                  (substring text 0 end) (substring text (+ end 4))))))))

(defun support-results (&optional word)
  "Return what the tools answered in the latest run, in the test with WORD."
  (let* ((body (cl-find-if (lambda (body)
                             (and (string-search "\"send-keys\"" body)
                                  (string-search (or word "") body)))
                           (mapcar #'cdr support-requests)))
         (request (json-read-from-string (decode-coding-string body 'utf-8))))
    (cl-loop for message across (alist-get 'messages request)
             when (equal (alist-get 'role message) "tool")
             collect (alist-get 'content message))))

(defun support-field (result &rest path)
  "Return what the keys and indexes of PATH lead to in RESULT's snapshot."
  (let* ((json-array-type 'list)
         (json-false nil)
         (snapshot (json-read-from-string (cadr (split-string result "Frame state:\n")))))
    (cl-reduce (lambda (value step) (if (integerp step) (nth step value) (alist-get step value)))
               path :initial-value snapshot)))

;;;; The controller

(defun support-environment (extra)
  "Return a controller's environment, with the NAME=value entries of EXTRA first."
  `(,@extra ,(concat "PATH=" (getenv "PATH")) ,(concat "HOME=" (expand-file-name "home"))
            "LANG=C.UTF-8" "LLM_TEST_MODE=live" "LLM_TEST_SNAPSHOTS=full"))

(cl-defun support-run (&key script scripts (review support-pass) init keywords lisp env arguments
                            command input during)
  "Run a batch Emacs in the project, and return its exit status and its output.
SCRIPT is the model's turns, or SCRIPTS an alist of them by a word of each
test, and REVIEW answers a review.  The forms INIT run in the child and LISP
in the controller, which registers with KEYWORDS and has the entries of ENV.
ARGUMENTS replace those that register and run, and COMMAND the whole command.
INPUT is standard input, or a function that sends it to the process.  DURING is
called with that afterwards."
  (setq support-requests nil)
  (let* ((server (support--serve (copy-tree (or scripts (list (cons "" script)))) review))
         (url (format "http://127.0.0.1:%d/v1" (process-contact server :service)))
         (process-environment
          (support-environment
           `(,@env ,(concat "LLM_TEST_BASE_URL=" url) ,(concat "LLM_TEST_API_KEY=" support-key)
                   ,@(and (or script scripts) '("LLM_TEST_MODEL=openai-chat/scripted")))))
         (print-length nil) (print-level nil)
         (directory default-directory))
    (unless command
      (support-write "register.el"
                     (format ";; -*- lexical-binding: t -*-\n%S"
                             `(progn ,@lisp (apply #'llm-test-register-tests "llm-tests"
                                                   :init-forms ',init ',keywords)))))
    (with-temp-buffer
      (let* ((default-directory directory)
             (process (make-process
                       :name "controller" :buffer (current-buffer) :connection-type 'pipe
                       :coding 'utf-8 :sentinel #'ignore :noquery t
                       :command (or command
                                    `(,support-emacs
                                      "-Q" "--batch" "-L" ,support-lisp "-l" "llm-test"
                                      ,@(or arguments '("-l" "./register.el"
                                                        "-f" "ert-run-tests-batch-and-exit")))))))
        (unwind-protect
            (progn (cond ((stringp input) (process-send-string process input))
                         (input (funcall input process)))
                   (process-send-eof process)
                   (when during (funcall during process))
                   (support-wait (lambda () (not (process-live-p process))))
                   (while (accept-process-output process 0))
                   (list (process-exit-status process) (buffer-string)))
          (delete-process process)
          (dolist (other (process-list))
            (when (string-prefix-p "model" (process-name other))
              (delete-process other))))))))

(defconst support-program (expand-file-name "bin/llm-test" support-root)
  "The command.")

(defun support-command (&rest words)
  "Run the command with WORDS, and return its exit status and its output.
The strings may be followed by options of `support-run'."
  (let ((options (seq-drop-while #'stringp words)))
    (apply #'support-run :command (cons support-program (seq-take-while #'stringp words))
           :env `(,@(plist-get options :env) ,(concat "EMACS=" support-emacs) "LLM_TEST_MODE=")
           options)))

(defun support-package (&rest lines)
  "Write the package `pk', whose code is LINES.  The first of those is line 2."
  (support-write "pk.el" (concat ";; -*- lexical-binding: t -*-\n" (string-join lines "\n")
                                 "\n(provide 'pk)\n")))

(defun support-script (name &rest lines)
  "Write the script of the test NAME in the group `a', whose steps are LINES."
  (support-write (format "llm-tests/recordings/a/%s.yaml" name)
                 (format "format: 3\nsteps:\n%s\nverdict: passed\n" (string-join lines "\n"))))

(defun support-count (text output)
  "Return how often TEXT stands in OUTPUT."
  (1- (length (split-string output (regexp-quote text)))))

(defun support-expect (run status &rest texts)
  "Fail unless RUN ended with STATUS and printed all TEXTS.  Return its output."
  (ert-info ((cadr run))
    (should (equal (car run) status))
    (dolist (text texts)
      (should (string-search text (cadr run)))))
  (cadr run))

(defun support-play (steps &rest options)
  "Run STEPS in a text buffer as a test that passes, and return their results.
OPTIONS are those of `support-run'."
  (support-expect
   (apply #'support-run :script (append steps (list support-proven))
          :init (append '((switch-to-buffer "work") (text-mode)) (plist-get options :init))
          options)
   0 "1 results as expected")
  (support-results))

(defun support-statuses (results)
  "Return the first word of each of RESULTS."
  (mapcar (lambda (result) (car (split-string result "[:.\n ]"))) results))

(defun support-holds (steps &rest options)
  "Play STEPS with OPTIONS, and fail if one gets an error or is a check that fails.
Return their results."
  (let ((results (apply #'support-play steps options)))
    (dolist (result results results)
      (should-not (string-match-p "\\`\\(?:ERROR\\|FAILS\\)" result)))))

(defun support-on-key (form &optional key)
  "Return a form that has KEY, or else <f5>, evaluate FORM."
  `(global-set-key ,(or key [f5]) (lambda () (interactive) ,form)))

(provide 'support)
;;; support.el ends here
