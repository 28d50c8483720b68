;;; replay-test.el --- Recording and replaying  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; A run is saved only if it repeats, and a replay catches what changed.

;;; Code:

(require 'support)

(defun replay-test-run (step &rest options)
  "Run in `auto' mode with OPTIONS, on a command that adds STEP to a total."
  (apply #'support-run
         :env (append (plist-get options :env) '("LLM_TEST_MODE=auto"))
         :init `((switch-to-buffer "total")
                 (defun add () (interactive)
                        (insert (format "%s Total: %d" (expand-file-name "~") ,step))))
         options))

(defconst replay-test-script
  `((run-command :command "add") ((check :expectation "total" :shows "Total: 2") ,@support-pass))
  "The turns that prove a total of 2.")

(defun replay-test-record ()
  "Record the test, and return its file."
  (support-expect (replay-test-run 2 :script replay-test-script :env '("LLM_TEST_MODE=record"))
                  0 "Recorded")
  (car (support-scripts)))

(support-deftest replay-needs-no-model-and-records-the-same-bytes
  (let ((text (support-read (support-screens (replay-test-record)))))
    (should (string-search "| ⟨child⟩/home Total: 2" text))
    (support-expect (replay-test-run 2) 0 "1 replayed, 0 live, 0 drifted")
    (should (equal (support-read (support-screens (replay-test-record))) text))))

(support-deftest replay-failure-is-not-healed-and-its-hint-can-be-run
  (replay-test-record)
  (let ((output (support-expect (replay-test-run 4 :script replay-test-script)
                                1 "differs at step 2" "If the package is right"
                                "  at llm-tests/recordings/a/do-as-the-script-says.yaml:5\n"
                                "- | ⟨child⟩/home Total: 2" "+ | ⟨child⟩/home Total: 4")))
    (should-not support-requests)
    (should (string-match "^ *\\(LLM_TEST_ONLY=.*\\)" output))
    (let ((command (concat (match-string 1 output) " </dev/null"))
          (process-environment (support-environment '("LLM_TEST_MODE=replay"))))
      (should (string-search "a accept" (shell-command-to-string command))))))

(support-deftest replay-hint-repeats-no-lisp-from-the-command-line
  (let ((output (support-expect
                 (support-run :env '("LLM_TEST_MODE=replay")
                              :arguments '("--eval" "\"sk-made-up\""
                                           "-f" "ert-run-tests-batch-and-exit"))
                 1 "your test command with:" "LLM_TEST_ONLY=llm-test/a/1\n")))
    (should-not (string-search "sk-made-up" output))))

(support-deftest replay-drift-fails-only-under-strict-screens
  (replay-test-record)
  (support-expect (replay-test-run 20) 0 "Drift at step 1" "Total: 20" "1 drifted")
  (support-spec "strict-screens: true")
  (support-expect (replay-test-run 20) 1 "strict-screens"))

(support-deftest replay-damaged-file-is-an-error-and-stays
  (let* ((file (replay-test-record))
         (cut (string-remove-suffix "verdict: passed\n" (support-read file))))
    (support-write file cut)
    (support-expect (replay-test-run 2 :script replay-test-script) 1 file "cut short")
    (should (equal (support-read file) cut))
    (should-not (equal (support-read (replay-test-record)) cut))))

(support-deftest replay-waits-for-what-came-while-the-model-thought
  (support-spec
   "init: (local-set-key [f6] (lambda () (interactive) (insert (if (bobp) \"MISS\" \"HIT\"))))")
  (let ((script `((eval-elisp :code "(run-with-idle-timer 0.3 nil #'insert \"READY\")")
                  (:after 2 send-keys :keys "<f6>")
                  ((check :expectation "hit" :shows "HIT") ,@support-pass))))
    (support-expect (replay-test-run 2 :script script) 0 "Recorded"))
  (support-expect (replay-test-run 2) 0 "1 replayed"))

(support-deftest replay-run-that-cannot-repeat-or-be-written-is-not-saved
  (let* ((once (expand-file-name "once"))
         (script `((check :expectation "first" :elisp ,(format "(not (file-exists-p %S))" once)
                          :timeout 0)
                   (eval-elisp :code ,(format "(make-empty-file %S)" once))
                   ,support-pass)))
    (support-expect (replay-test-run 2 :script script :env support-unconfined)
                    0 "not saved: a replay in a fresh Emacs did not agree"))
  (should-not (support-scripts))
  (support-write "llm-tests/recordings" "A file where the folder should be.")
  (support-expect (replay-test-run 2 :script replay-test-script) 0 "not saved" "cannot be written"))

(support-deftest replay-mode-never-asks-a-model
  (support-expect (replay-test-run 2 :script replay-test-script :env '("LLM_TEST_MODE=replay"))
                  1 "no recording")
  (should-not support-requests)
  (support-spec "record: false")
  (support-expect (replay-test-run 2 :script replay-test-script :env '("LLM_TEST_MODE=replay"))
                  0 "1 skipped")
  (should-not support-requests)
  (support-expect (replay-test-run 2 :script replay-test-script) 0 "1 live")
  (should-not (support-scripts)))

(support-deftest replay-pruning-deletes-only-unused-recordings
  (let ((old (replay-test-record))
        (prune '("-f" "llm-test-prune-recordings")))
    (support-numbered 1)
    (replay-test-record)
    (support-write "llm-tests/recordings/README.txt" "Mine.")
    (support-expect (support-run :arguments prune) 0 (concat "Deleted " old)
                    (concat "Deleted " (support-screens old)))
    (support-expect (support-run :arguments `("--eval" "(setq llm-test-frame-width 100)" ,@prune))
                    0 "in use")
    (should (length= (directory-files-recursively "llm-tests/recordings" "") 3))))

(support-deftest replay-spec-in-a-subfolder-gets-a-warning-and-keeps-its-recording
  (let ((file (replay-test-record)))
    (support-write "llm-tests/ui/a.yaml" (support-read "llm-tests/a.yaml"))
    (support-write "llm-tests/data/fixture.yaml" "tests: [1, 2]")
    (support-write "llm-tests/a.yaml" "group: b\ntests: [{description: Later., skip: true}]")
    (should-not (string-search "fixture" (support-expect (support-run) 0 "ui/a.yaml:1:1: warning")))
    (should-not (string-search
                 "warning" (support-expect
                            (support-run :script (list support-proven)
                                         :lisp '((llm-test-register-tests "llm-tests/ui")))
                            0)))
    (support-expect (support-run :arguments '("-f" "llm-test-prune-recordings")) 0 "in use")
    (should (file-exists-p file))))

(support-deftest replay-pruning-with-a-broken-spec-prints-only-its-message
  (support-spec "nmae: x")
  (let ((run (support-run :arguments '("-f" "llm-test-prune-recordings"))))
    (should-not (string-search "normal-top-level" (support-expect run 255 "a.yaml:4:5")))))

(support-deftest replay-samples-of-every-format-still-replay
  (pcase-dolist (`(,format . ,summary) '(("recording-1" "2 replayed" "1 expected failures")
                                         ("recording-1-examples" "3 replayed")
                                         ("recording-2" "2 replayed" "1 expected failures")
                                         ("recording-3" "5 replayed" "1 expected failures")))
    (copy-directory (expand-file-name (concat "test/formats/" format) support-root) format)
    (apply #'support-expect
           (support-run :env `("LLM_TEST_MODE=replay" ,(concat "LLM_TEST_SPECS=" format))
                        :arguments '("-f" "ert-run-tests-batch-and-exit"))
           0 summary)))

(support-deftest replay-path-of-the-project-stays-text-wherever-it-is-put-back
  (let* ((top default-directory)
         (default-directory (expand-file-name "a.b/"))
         (project (directory-file-name default-directory))
         (run (lambda (folder mode &rest options)
                (apply #'support-run :env (list (concat "LLM_TEST_MODE=" mode))
                       :arguments `("--eval" ,(format "(setq default-directory %S)" folder)
                                    "-f" "ert-run-tests-batch-and-exit")
                       options))))
    (support-spec "requires: pk" "width: 200")
    (support-write "pk.el" "(defconst pk-dir (file-name-directory load-file-name))
(switch-to-buffer \"work\") (insert \"In \" pk-dir \"data\\n\") (provide 'pk)")
    (support-expect
     (funcall run default-directory "record"
              :script `((send-keys :keys ,(format "to %s/x RET" project))
                        (check :expectation "typed" :elisp "(looking-back (regexp-quote
                          (concat \"to \" pk-dir \"x\\n\")) nil)")
                        (check :expectation "in Lisp"
                               :elisp ,(format "(equal pk-dir \"%s/\")" project))
                        (check :expectation "as text" :shows ,(format "In %s/data" project))
                        ((check :expectation "in a pattern"
                                :matches ,(format "^In %s/data$" (regexp-quote project)))
                         ,@support-pass)))
     0 "Recorded")
    (dolist (file (directory-files-recursively "llm-tests/recordings" ""))
      (should-not (string-search "/a" (support-read file))))
    (setq default-directory top)
    (rename-file "a.b" "c++ (1) x  RET \"q\"")
    (make-symbolic-link "c++ (1) x  RET \"q\"" "link")
    (dolist (folder '("c++ (1) x  RET \"q\"/" "link/"))
      (support-expect (funcall run (expand-file-name folder) "replay") 0 "1 replayed"))))

(support-deftest replay-strict-screens-cover-the-last-look
  (support-spec "strict-screens: true")
  (let ((run (lambda (mode later &rest options)
               (apply #'support-run :env (list (concat "LLM_TEST_MODE=" mode))
                      :init `((switch-to-buffer "total")
                              (defun add () (interactive)
                                     (insert "Total: 2") (run-at-time 0.7 nil #'insert ,later)))
                      options))))
    (support-expect (funcall run "record" " done" :script replay-test-script) 0 "Recorded")
    (support-expect (funcall run "replay" " done") 0)
    (support-expect (funcall run "replay" " lost") 1 "at the last look" "+ | Total: 2 lost")
    (support-expect (funcall run "update" " lost") 0 "given today's screens")
    (support-expect (funcall run "replay" " lost") 0)))

(support-deftest replay-pins-the-pattern-of-styles-on-a-terminal-and-on-x
  (dolist (display (if (fboundp 'x-export-frames) '("terminal" "graphical") '("terminal")))
    (support-spec (concat "display: " display))
    (let ((run (lambda (mode color end &rest options)
                 (apply #'support-run
                        :env (list (concat "LLM_TEST_MODE=" mode) "LLM_TEST_CHECK_TIMEOUT=0.2")
                        :init `((switch-to-buffer "list")
                                (insert "fig pie\n語 plum")
                                (overlay-put (make-overlay 1 ,end)
                                             'face '(:background ,color :extend t)))
                        options))))
      (support-expect (funcall run "record" "#ffe0a0" 9
                               :script `((check :expectation "chosen" :pin t
                                                :rows ["fig pie" "語 plum" ""])
                                         ,support-pass))
                      0 "Recorded")
      (should (string-suffix-p "\nThat was step 1." (car (support-results))))
      (should (string-search "- \"«a#fig pie→»\"\n      - \"語 plum‸\""
                             (support-read (car (support-scripts)))))
      (support-expect (funcall run "replay" "#a0e0ff" 9) 0)
      (support-expect (funcall run "replay" "#ffe0a0" 4) 1 "+ \"«a#fig» pie\""))))

(support-deftest replay-failure-shows-the-first-drift-and-hints-at-no-mask
  (support-expect (replay-test-run 2 :script `((run-command :command "add")
                                               (send-keys :keys "C-a C-k C-y")
                                               (check :expectation "two" :matches "Total: 2$"
                                                      :timeout 0)
                                               ,support-pass))
                  0 "Recorded")
  (let ((output (support-expect (replay-test-run 20) 1 "from the recorded one at step 1")))
    (should-not (string-search "`mask`" output))))

(support-deftest replay-failure-is-expected-only-on-the-versions-that-the-spec-names
  (replay-test-record)
  (let ((quick '("LLM_TEST_CHECK_TIMEOUT=0.2")))
    (support-spec (format "expected-failure: {max-emacs: %d}" emacs-major-version))
    (support-expect (replay-test-run 4 :env quick) 0 "1 expected failures")
    (support-expect (replay-test-run 2) 1 "passed, but has `expected-failure`")
    (support-spec (format "expected-failure: {min-emacs: %d}" (1+ emacs-major-version)))
    (support-expect (replay-test-run 4 :env quick) 1 "differs at step 2")))

(provide 'replay-test)
;;; replay-test.el ends here
