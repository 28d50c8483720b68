;;; verdict-test.el --- What ERT and the maintainer are told  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; Outcomes, the order and the selection of tests, progress and reports.

;;; Code:

(require 'support)

(support-deftest verdict-failure-has-its-place-steps-and-screen
  (support-expect (support-run :script '((eval-elisp :code "(insert (upcase \"shown\"))")
                                         (fail-test :reason "No wrap"))
                               :env '("LLM_TEST_VERBOSE=1"))
                  1 "\nllm-tests/a.yaml:3:5: llm-test/a/1 failed\n  No wrap"
                  "1. eval-elisp" "| SHOWN"))

(support-deftest verdict-only-a-failure-is-an-expected-failure
  (support-spec "expected-failure: true")
  (support-expect (support-run :script '((fail-test :reason "Known"))) 0 "1 expected failures")
  (support-expect (support-run :script (list support-proven)) 1 "passed unexpectedly")
  (support-expect (support-run :script '((400 . "{\"error\": \"Odd\"}"))) 1 "HTTP 400: Odd")
  (support-expect (support-run) 1 "LLM_TEST_MODEL"))

(support-deftest verdict-overturned-pass-and-giving-up-are-no-expected-failure
  (support-spec "expected-failure: true")
  (support-expect (support-run :script (list support-proven) :review '(fail-test :reason "Thin"))
                  1 "reached no verdict" "Thin")
  (support-expect (support-run :script '((give-up :reason "No printer"))) 1 "gave up: No printer"))

(support-deftest verdict-check-timeout-is-a-setting
  (let ((script `((eval-elisp :code "(run-at-time 2.5 nil #'insert \"LATE\")")
                  ((check :expectation "late" :shows "LATE" :timeout 1) ,@support-pass))))
    (support-expect (support-run :script script :env '("LLM_TEST_CHECK_TIMEOUT=60.5")) 0)
    (support-expect (support-run :script script :env '("LLM_TEST_CHECK_TIMEOUT=soon"))
                    1 "LLM_TEST_CHECK_TIMEOUT is \"soon\"")))

(support-deftest verdict-run-of-skipped-tests-says-so
  (should-not (string-search "nothing was tested"
                             (support-expect (support-run :script (list support-proven)) 0)))
  (support-spec "skip: true")
  (support-expect (support-run) 0 "nothing was tested"))

(support-deftest verdict-review-can-be-turned-off
  (let ((options (list :script (list support-proven) :review '(fail-test :reason "Thin"))))
    (support-expect (apply #'support-run options) 1 "overturned the pass: Thin")
    (support-expect (apply #'support-run :env '("LLM_TEST_REVIEW=0") options) 0 "1010 tokens")))

(support-deftest verdict-tests-run-side-by-side-and-report-in-order
  (let* ((file (expand-file-name "second-ran"))
         (waits `((check :expectation "x" :elisp ,(format "(file-exists-p %S)" file) :timeout 60)
                  ,@support-pass))
         (writes `((eval-elisp :code ,(format "(make-empty-file %S)" file)) ,@support-proven))
         (scripts (cl-mapcar #'list (support-numbered 2) (list waits writes)))
         (output (support-expect (support-run :scripts scripts :env support-unconfined)
                                 0 "2 live")))
    (should (< (string-search "1/2  llm-test/a/1" output)
               (string-search "2/2  llm-test/a/2" output)))))

(defun verdict-test-asked (words &rest options)
  "Return those of WORDS whose test asks the model in a run with OPTIONS."
  (let ((scripts (mapcar (lambda (word) (list word support-proven)) words)))
    (support-expect (apply #'support-run :scripts scripts options) 0))
  (cl-remove-if-not (lambda (word)
                      (cl-some (lambda (request) (string-search word (cdr request)))
                               support-requests))
                    words))

(support-deftest verdict-only-selected-tests-run-and-shards-cover-each-once
  (let ((words (support-numbered 5)))
    (should (equal (verdict-test-asked
                    words :arguments '("--eval" "(ert-run-tests-batch-and-exit \"/[24]$\")"))
                   '("CASE0002" "CASE0004")))
    (should (equal (verdict-test-asked words :env '("LLM_TEST_SHARD=1/2"))
                   '("CASE0001" "CASE0003" "CASE0005")))
    (should (equal (verdict-test-asked words :env '("LLM_TEST_SHARD=2/2"))
                   '("CASE0002" "CASE0004")))))

(support-deftest verdict-no-child-waits-while-a-test-of-another-kind-runs
  (let ((words (support-numbered 3))
        ;; The module's children are not in `process-list'.
        (between '(ert-deftest llm-test/a/1x ()
                    (should-not (seq-filter (lambda (pid)
                                              (eq (alist-get 'ppid (process-attributes pid))
                                                  (emacs-pid)))
                                            (list-system-processes))))))
    (should (equal (verdict-test-asked words :lisp (list between '(ert-deftest zebra () t)))
                   words))))

(support-deftest verdict-ert-shows-the-time-of-a-test-that-ran-ahead
  (let* ((file (expand-file-name "second-pid"))
         (has-ended `(not (process-attributes (string-to-number (file-symlink-p ,file)))))
         (waits `((check :expectation "x" :elisp ,(prin1-to-string has-ended) :timeout 60)
                  ,@support-pass))
         (tells-pid `(make-symbolic-link (number-to-string (emacs-pid)) ,file))
         (sleeps `((sleep :seconds 0.5) (eval-elisp :code ,(prin1-to-string tells-pid))
                   ,@support-proven))
         (scripts (cl-mapcar #'list (support-numbered 2) (list waits sleeps)))
         (output (support-expect (support-run :scripts scripts :env support-unconfined) 0)))
    (should (string-match "llm-test/a/2 (\\([0-9.]+\\) sec)" output))
    (should (>= (string-to-number (match-string 1 output)) 0.5))))

(support-deftest verdict-slow-model-gets-a-line-of-progress
  (let ((support-wait-seconds 60)
        (progress-p (lambda () (string-search "tokens; llm-test/a/1: send-keys" (buffer-string)))))
    (support-expect (support-run :script `((send-keys :keys "C-a") (:after 60 ,@support-proven))
                                 :during (lambda (process)
                                           (support-wait progress-p)
                                           (signal-process process 'KILL)))
                    9 "llm-test: 0/1 done, 1010 tokens")))

(support-deftest verdict-refused-or-killed-run-leaves-no-older-report
  (let ((options (list :script (list support-proven) :env '("LLM_TEST_REPORT_DIR=out"))))
    (support-expect (apply #'support-run options) 0 "out/index.html")
    (support-expect (apply #'support-run :lisp '((advice-add 'llm-test--finish-task
                                                             :before (lambda (_) (kill-emacs 9))))
                           options)
                    9)
    (should-not (directory-files "out" nil "\\`[^.]"))
    (support-expect (apply #'support-run options) 0 "out/index.html")
    (support-spec "nmae: x")
    (support-expect (apply #'support-run options) 255)
    (should-not (directory-files "out" nil "\\`[^.]"))))

(support-deftest verdict-reports-list-the-run-in-order
  (support-expect (support-run :scripts (cl-mapcar #'list (support-numbered 2)
                                                   `(,support-proven (fail-test :reason "No")))
                               :env '("LLM_TEST_REPORT_DIR=out"))
                  1 "out/index.html")
  (should (equal (mapcar (lambda (test) (alist-get 'outcome test))
                         (alist-get 'tests (json-read-file "out/results.json")))
                 '("passed" "failed")))
  (should (string-search "<failure message=\"No\">" (support-read "out/junit.xml"))))

(support-deftest verdict-shards-are-merged-from-the-command-line
  (let ((scripts (mapcar (lambda (word) (list word support-proven)) (support-numbered 3)))
        (merge (lambda (&rest parts)
                 (support-run :arguments `("-f" "llm-test-merge-reports" "all" ,@parts)))))
    (dolist (part '("1" "2"))
      (support-run :scripts scripts :env (list (format "LLM_TEST_SHARD=%s/2" part)
                                               (concat "LLM_TEST_REPORT_DIR=" part))))
    (support-expect (funcall merge "1" "2") 0 "all/index.html")
    (should (equal (mapcar (lambda (test) (alist-get 'name test))
                           (alist-get 'tests (json-read-file "all/results.json")))
                   '("llm-test/a/1" "llm-test/a/3" "llm-test/a/2")))
    (support-expect (funcall merge "1" "3") 255 "3/results.json cannot be read")
    (should-not (file-exists-p "all/results.json"))))

(provide 'verdict-test)
;;; verdict-test.el ends here
