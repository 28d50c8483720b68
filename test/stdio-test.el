;;; stdio-test.el --- Whoever runs the command plays the model  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; Calls come from standard input, and replies go to standard output.

;;; Code:

(require 'support)

(defconst stdio-test-proven
  "{\"tool\": \"check\", \"expectation\": \"x\", \"shows\": \"scratch\"}
{\"tool\": \"pass-test\", \"reason\": \"y\"}\n"
  "The lines that pass a test.")

(defun stdio-test-run (status &rest input)
  "Run with the texts of INPUT, expect STATUS, and return the output."
  (support-expect (support-run :env '("LLM_TEST_MODEL=stdio") :input (apply #'concat input))
                  status))

(defun stdio-test-marks (output)
  "Return the lines of OUTPUT that start with three equals signs, without those."
  (mapcar (lambda (line) (substring line 4))
          (seq-filter (lambda (line) (string-prefix-p "=== " line)) (split-string output "\n"))))

(support-deftest stdio-each-reply-names-its-test-and-instructions-come-once
  (support-numbered 2)
  (let ((output (stdio-test-run 0 "nonsense\n\n" stdio-test-proven stdio-test-proven)))
    (should (equal (stdio-test-marks output)
                   `("Instructions" "Tools" "Task of llm-test/a/1"
                     ,@(make-list 3 "llm-test/a/1 awaits a call") "llm-test/a/1 has ended: passed"
                     "Task of llm-test/a/2"
                     ,@(make-list 2 "llm-test/a/2 awaits a call")
                     "llm-test/a/2 has ended: passed")))
    (should (string-search "not JSON" output))
    (should (< (string-search "passed  1/2" output) (string-search "CASE0002" output)))))

(support-deftest stdio-later-test-says-how-its-tools-differ
  (support-write "llm-tests/a.yaml"
                 "group: a\ntests:\n- One.\n- {description: Two., allow-eval: false}")
  (should (string-match-p "=== For this test only\n[^=]*check: [^=]*There is no eval-elisp"
                          (stdio-test-run 0 stdio-test-proven stdio-test-proven))))

(support-deftest stdio-call-for-another-test-is-not-carried-out
  (let ((output (stdio-test-run
                 0 "{\"tool\": \"type-text\", \"text\": \"STRAY\", \"test\": \"llm-test/a/2\"}\n"
                 "{\"tool\": \"type-text\", \"text\": \"OWN\", \"test\": \"llm-test/a/1\"}\n"
                 stdio-test-proven)))
    (should (string-search "ERROR: That call is for the test \"llm-test/a/2\"" output))
    (should (string-search "OWN" output))
    (should-not (string-search "STRAY" output))))

(support-deftest stdio-thinking-does-not-count
  (let ((start (float-time))
        thinking)
    (support-expect
     (support-run :env '("LLM_TEST_MODEL=stdio" "LLM_TEST_REPORT_DIR=out")
                  :input (lambda (process)
                           (support-wait (lambda () (string-search "awaits" (buffer-string))))
                           ;; A whole other run takes longer than this one has outside its test.
                           (setq thinking
                                 (car (benchmark-run (stdio-test-run 0 stdio-test-proven))))
                           (process-send-string process stdio-test-proven)))
     0)
    (let-alist (aref (alist-get 'tests (json-read-file "out/results.json")) 0)
      (should (< .seconds (- (float-time) start thinking))))))

(support-deftest stdio-end-of-input-is-an-error
  (should (string-search "Standard input ended" (stdio-test-run 1))))

(provide 'stdio-test)
;;; stdio-test.el ends here
