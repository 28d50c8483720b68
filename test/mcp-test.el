;;; mcp-test.el --- A coding agent records through MCP  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; The tools' results, cancelling, and what a bad client cannot break.

;;; Code:

(require 'mcp-client)

(defun mcp-test-prove (text)
  "Type TEXT in the open test, check for it, and return the result of a pass."
  (mcp-client-act "type-text" :text text)
  (mcp-client-act "check" :expectation text :shows text)
  (mcp-client-act "pass-test" :reason "Seen."))

(defun mcp-test-record (text)
  "Record a test that types TEXT."
  (mcp-client-act "start-test")
  (mcp-client-expect (mcp-test-prove text) "Recorded llm-tests/recordings/"))

(defun mcp-test-child ()
  "Return the process id of the open test's child."
  (read (mcp-client-act "eval-elisp" :code "(emacs-pid)")))

(support-deftest mcp-pass-needs-a-check-and-is-then-recorded
  (mcp-client-with ()
    (mcp-client-expect (mcp-client-call "list-tests")
                       "llm-test/a/1  llm-tests/a.yaml:3:5  no recording")
    (mcp-client-expect (mcp-client-act "start-test")
                       "You test an Emacs package" "Do as the script says." "Frame state:")
    (mcp-client-expect (mcp-client-act "pass-test" :reason "Trust me.") "no check holds")
    (mcp-client-expect (mcp-test-prove "by an agent") "llm-test/a/1: passed" "Recorded")
    (mcp-client-expect (mcp-client-act "look") "is not open; call start-test")
    (mcp-client-expect (mcp-client-call "list-tests") "recorded in llm-tests/recordings/")
    (mcp-client-expect (mcp-client-call "run-tests") "llm-test/a/1: passed" "1 replayed")))

(support-deftest mcp-run-gives-the-account-of-a-failure
  (support-numbered 2)
  (mcp-client-with () (mcp-test-record "word"))
  (mcp-client-with (:arguments '("--eval" "(llm-test-register-tests \"llm-tests\"
                                             :init-forms '((setq buffer-read-only t)))"))
    (mcp-client-expect (mcp-client-call "run-tests")
                       "llm-test/a/1: failed" "read-only" "llm-test/a/2: error"
                       "call start-test" "2 unexpected")
    (mcp-client-expect (mcp-client-call "run-tests" :tests ["a/2"]) "0 as expected, 1 unexpected")
    (mcp-client-expect (mcp-client-call "run-tests" :tests ["a/3"]) "There is no test")))

(support-deftest mcp-long-work-is-answered-in-time-and-goes-on
  (support-write "pk.el" "(defun pk () (interactive) (car 5)) (provide 'pk)")
  (delete-directory "llm-tests" t)
  (mcp-client-with (:arguments '("--eval" "(setq llm-test--mcp-patience 0)"))
    (let ((explore (lambda () (mcp-client-call "explore" :actions 30 :seed 1))))
      (mcp-client-expect (funcall explore) "Still at work" "Call explore again")
      (mcp-client-expect (support-wait (lambda ()
                                         (let ((text (funcall explore)))
                                           (and (not (string-prefix-p "Still" text)) text))))
                         "findings: 1 new" "knows of no later edit"))))

(support-deftest mcp-request-with-a-null-id-is-refused
  (mcp-client-with ()
    (mcp-client-write "{\"jsonrpc\": \"2.0\", \"id\": null, \"method\": \"ping\"}")
    (let-alist (mcp-client-await 'id nil)
      (should (equal (list .error.code .result) '(-32600 nil))))))

(support-deftest mcp-server-starts-with-no-specs-and-reads-them-again
  (delete-directory "llm-tests" t)
  (mcp-client-with ()
    (mcp-client-expect (mcp-client-call "list-tests") "no specs yet" "llm-tests")
    (mcp-client-expect (mcp-client-call "run-tests") "ERROR: There are no specs yet")
    (support-spec "descripton: Oops.")
    (mcp-client-expect (mcp-client-call "list-tests") "llm-tests/a.yaml:4:5: unknown key")
    (support-spec "name: new")
    (support-write "llm-tests/deep/b.yaml" "group: b\ntests: [One.]")
    (mcp-client-expect (mcp-client-call "list-tests") "llm-test/a/new" "b.yaml:1:1: warning")))

(support-deftest mcp-two-tests-act-by-turns
  (support-numbered 2)
  (mcp-client-with (:env '("LLM_TEST_SNAPSHOTS=full"))
    (let ((tests '("llm-test/a/1" "llm-test/a/2")))
      ;; Nothing is awaited, and each test's calls keep their order.
      (dolist (test tests)
        (mcp-client-send "tools/call" :name "start-test" :arguments (list :test test)))
      (cl-mapc (lambda (test text)
                 (mcp-client-send "tools/call" :name "type-text"
                                  :arguments (list :test test :text text)))
               (append tests tests) '("a" "x" "b" "y"))
      (should (equal (mapcar (lambda (test)
                               (car (last (support-field (mcp-client-call "look" :test test)
                                                         'windows 0 'lines))))
                             tests)
                     '("ab" "xy"))))))

(support-deftest mcp-resume-keeps-the-steps-of-an-edited-test
  (mcp-client-with ()
    (mcp-test-record "first")
    (support-spec "init: (setq fill-column 50)")
    (mcp-client-expect (mcp-client-act "start-test" :resume t) "still replays" "1. type-text")
    (mcp-client-expect (mcp-test-prove "second") "Recorded")
    (should (string-search "firstsecond" (support-read (support-screens (car (support-scripts))))))
    (let ((resumed (mcp-client-act "start-test" :resume t :steps 2)))
      (mcp-client-expect resumed "still replays" "\"first\"]")
      (should-not (string-search "firstsecond" resumed)))))

(support-deftest mcp-resume-owes-the-check-that-failed-however-often-it-is-called
  (support-spec "init: (load-file (expand-file-name \"../pk.el\" (getenv \"PK\")))"
                (format "env: {PK: %s}" (expand-file-name "llm-tests")))
  (support-write "pk.el" "")
  (mcp-client-with (:env '("LLM_TEST_CONFINE=0" "LLM_TEST_CHECK_TIMEOUT=0.2"))
    (mcp-client-act "start-test")
    (mcp-client-act "check" :expectation "started" :shows "*scratch*")
    (mcp-client-expect (mcp-test-prove "abc") "Recorded")
    (support-write "pk.el" "(global-set-key \"b\" #'ignore)")
    (dotimes (_ 2)
      (mcp-client-expect (mcp-client-act "start-test" :resume t :steps 1) "expectation \"abc\"")
      (mcp-client-expect (mcp-client-act "pass-test" :reason "Fine.") "had proved \"abc\""))))

(support-deftest mcp-update-moves-a-recording-and-never-reads-the-input
  (mcp-client-with (:env '("LLM_TEST_MODEL=stdio"))
    (mcp-test-record "word")
    (support-spec "name: other")
    (mcp-client-expect (mcp-client-call "run-tests" :update t) "Moved its recording")
    (support-numbered 1)
    (mcp-client-expect (mcp-client-call "run-tests" :update t) "stdio is no model")))

(support-deftest mcp-verdict-on-an-edited-spec-waits-for-a-resume
  (mcp-client-with ()
    (mcp-client-act "start-test")
    (support-numbered 1)
    (mcp-client-expect (mcp-test-prove "word") "has changed since start-test")
    (should-not (file-exists-p "llm-tests/recordings"))
    (let ((resumed (mcp-client-act "start-test" :resume t :brief t)))
      (should (string-prefix-p "Description:" resumed))
      (mcp-client-expect resumed "Your last attempt at this test was not saved"))
    (mcp-client-expect (mcp-client-act "pass-test" :reason "Seen.") "Recorded")))

(support-deftest mcp-failure-is-resumed-as-a-known-bug
  (mcp-client-with ()
    (mcp-client-act "start-test")
    (mcp-client-act "check" :expectation "a greeting" :shows "Hello" :timeout 0)
    (mcp-client-expect (mcp-client-act "fail-test" :reason "None.") "not saved" "expected-failure")
    (support-spec "expected-failure: true")
    (mcp-client-act "start-test" :resume t)
    (mcp-client-expect (mcp-client-act "fail-test" :reason "None.") "Recorded")
    (mcp-client-expect (mcp-client-call "run-tests") "a greeting" "0 unexpected")))

(support-deftest mcp-pass-is-reviewed-when-there-is-a-model
  (let* ((model (support--serve nil '(fail-test :reason "Thin")))
         (url (format "LLM_TEST_BASE_URL=http://127.0.0.1:%d/v1" (process-contact model :service))))
    (unwind-protect
        (mcp-client-with (:env (list url "LLM_TEST_MODEL=openai-chat/scripted"))
          (mcp-client-act "start-test")
          (mcp-client-expect (mcp-test-prove "word") "refused" "overturned the pass: Thin")
          (mcp-client-expect (mcp-client-act "pass-test" :reason "Again.") "refused")
          (mcp-client-expect (mcp-client-act "pass-test" :reason "Again.")
                             "failed" "overturned the pass: Thin"))
      (delete-process model)))
  (should-not (file-exists-p "llm-tests/recordings")))

(support-deftest mcp-screenshot-is-an-image
  (support-need-x)
  (support-spec "display: graphical")
  (mcp-client-with ()
    (mcp-client-act "start-test")
    (let-alist (mcp-client-ask "tools/call" :name "screenshot" :arguments `(:test ,mcp-client-test))
      (let-alist (cadr .result.content)
        (should (equal (list .type .mimeType (substring (base64-decode-string .data) 1 4))
                       '("image" "image/png" "PNG")))))))

(support-deftest mcp-cancelled-wait-leaves-the-test-open-and-hides-no-error
  (support-spec "init: (defun late () (interactive) (run-at-time 0.5 nil 'error \"Late\"))")
  (mcp-client-with ()
    (mcp-client-act "start-test")
    (mcp-client-act "check" :expectation "there" :shows "scratch")
    (mcp-client-act "run-command" :command "late")
    (let ((id (mcp-client-begin "check" :test mcp-client-test :expectation "x" :shows "never"
                                :timeout 60)))
      (mcp-client-cancel id)
      (mcp-client-expect (mcp-client-act "pass-test" :reason "Fine.")
                         "ERROR: Read what the cancelled call gave" "Late")
      (should-not (mcp-client-find 'id id)))))

(support-deftest mcp-cancelled-action-closes-its-test
  (mcp-client-with (:arguments '("--eval" "(setq llm-test-timeout 600)"))
    (mcp-client-act "start-test")
    (let ((child (mcp-test-child)))
      (mcp-client-cancel (mcp-client-begin "eval-elisp" :test mcp-client-test :code "(while t)"))
      (mcp-client-expect (mcp-client-act "look") "is not open")
      (should-not (support-alive-p child)))))

(support-deftest mcp-cancelled-start-ends-its-child
  (support-spec "init: (progn (write-region (format \"%d\" (emacs-pid)) nil (getenv \"PID\"))"
                "  (while t))" (format "env: {PID: %s}" (expand-file-name "pid")))
  (support-write "pid" "")
  (mcp-client-with (:env support-unconfined
                         :arguments '("--eval" "(setq llm-test-timeout 600)"))
    (let ((id (mcp-client-begin "start-test" :test mcp-client-test))
          (child (support-wait (lambda () (ignore-errors (read (support-read "pid")))))))
      (mcp-client-cancel id)
      (support-wait (lambda () (not (support-alive-p child))))
      (mcp-client-expect (mcp-client-call "list-tests") "no recording"))))

(support-deftest mcp-client-that-goes-in-mid-call-leaves-no-child
  (mcp-client-with (:arguments '("--eval" "(setq llm-test-timeout 600)"))
    (mcp-client-act "start-test")
    (let ((child (mcp-test-child)))
      (mcp-client-begin "eval-elisp" :test mcp-client-test :code "(while t)")
      (process-send-eof mcp-client-server)
      (support-wait (lambda () (not (process-live-p mcp-client-server))))
      (should (equal (process-exit-status mcp-client-server) 0))
      (should-not (support-alive-p child)))))

(support-deftest mcp-server-that-is-killed-in-mid-call-leaves-no-child
  (mcp-client-with (:arguments '("--eval" "(setq llm-test-timeout 600)"))
    (mcp-client-act "start-test")
    (let ((child (mcp-test-child)))
      (should (support-alive-p child))
      (mcp-client-begin "eval-elisp" :test mcp-client-test :code "(while t)")
      (signal-process mcp-client-server 'KILL)
      (should (support-wait (lambda () (not (support-alive-p child))))))))

(support-deftest mcp-child-is-confined-unless-that-is-turned-off
  (support-need-landlock 2)
  (dolist (env '(nil ("LLM_TEST_CONFINE=0")))
    (mcp-client-with (:env env)
      (mcp-client-act "start-test")
      (mcp-client-act "eval-elisp" :code (format "(make-directory %S)" (expand-file-name "made")))
      (should (eq (file-exists-p "made") (consp env))))))

(support-deftest mcp-bad-lines-get-errors-and-the-server-goes-on
  (mcp-client-with (:arguments '("--eval" "(advice-add 'llm-test--read :filter-return 'print)"))
    (mapc #'mcp-client-write
          (list "nonsense" (make-string 3000000 ?x) "[1]" "{\"id\": {}, \"method\": \"ping\"}" ""))
    (mcp-client-send "no/such-method")
    (mcp-client-send "tools/call" :name "no-such-tool")
    (mcp-client-ask "tools/list" :_meta '((io.modelcontextprotocol/protocolVersion . "2099-01-01")))
    (should (equal (mapcar (lambda (message) (let-alist message .error.code)) (mcp-client-messages))
                   '(-32700 -32600 -32600 -32600 -32601 -32602 -32022)))
    (mcp-client-expect (mcp-client-call "send-keys" :keys "a") "needs the argument `test`")
    (mcp-client-expect (mcp-client-call "run-tests" :update "perhaps") "must be true or false")
    (mcp-client-expect (mcp-client-call "list-tests") "llm-test/a/1")))

(support-deftest mcp-refuses-to-serve-the-home-folder
  (support-expect (support-run :env (list (concat "HOME=" default-directory))
                               :arguments '("-f" "llm-test-mcp"))
                  2 "holds your home folder" "--chdir")
  (support-expect (support-run :arguments '("--chdir" "/" "-f" "llm-test-mcp")) 2 "--chdir"))

(provide 'mcp-test)
;;; mcp-test.el ends here
