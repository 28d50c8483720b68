;;; inspect-test.el --- The inspector, and recording by hand  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; The maintainer's Emacs here is itself a child of llm-test, driven by keys.

;;; Code:

(require 'support)

(defun inspect-test-package (next)
  "Write a package that counts with the form NEXT, and its spec."
  (support-write "tally.el"
                 (format "(defvar total 0)\n(defun tally-next (n) %S)\n%S\n(provide 'tally)" next
                         '(global-set-key [f5] (lambda ()
                                                 (interactive)
                                                 (setq total (tally-next total))
                                                 (insert (format "\nTotal: %d" total))))))
  (support-write "inner/b.yaml" (concat "group: b\nrequires: tally\nheight: 14\n"
                                        "init: (switch-to-buffer \"w\")\ntests: [Count.]\n")))

(defun inspect-test-play (&rest steps)
  "Take STEPS with point on the test.  A string is keys, and a list evidence."
  (support-spec "width: 140")
  (let* ((call (lambda (step)
                 (if (stringp step)
                     `(send-keys :keys ,step)
                   `(check :expectation ,(format "%S" step) :timeout 60 ,@step))))
         (results (support-play (mapcar call steps)
                                :env support-unconfined
                                :init `((require 'llm-test)
                                        (find-file ,(expand-file-name "inner/b.yaml"))
                                        (goto-char (point-max))))))
    (should-not (cl-intersection '("FAILS" "ERROR") (support-statuses results) :test #'equal))))

(defun inspect-test-record ()
  "Record the test of a package that works."
  (inspect-test-package '(1+ n))
  (support-expect
   (support-run :script `((send-keys :keys "<f5>")
                          ((check :expectation "one" :shows "Total: 1") ,@support-pass))
                :env '("LLM_TEST_MODE=record" "LLM_TEST_SPECS=inner")
                :arguments '("-f" "ert-run-tests-batch-and-exit"))
   0 "Recorded"))

(defun inspect-test-steps ()
  "Return the lines of the inner script's steps, but for their expectations."
  (let ((text (support-read (car (support-scripts "inner")))))
    (cl-loop for line in (split-string text "\n")
             when (string-match "\\`  +\\(?:- \\)?\\(.*\\)" line)
             unless (string-prefix-p "check:" (match-string 1 line))
             collect (match-string 1 line))))

(defun inspect-test-write-script (&rest steps)
  "Write the inner test's script by hand, with the lines STEPS."
  (support-write "inner/recordings/b/count.yaml"
                 (concat "format: 3\nsteps:\n"
                         (mapconcat (lambda (line) (concat "  " line "\n")) steps "")
                         "verdict: passed\n")))

(support-deftest inspect-keys-and-checks-by-hand-become-a-recording
  (inspect-test-package '(1+ n))
  (inspect-test-play
   "M-x llm-test-record-by-hand RET" '(:shows "0 start")
   "t e a SPC p o t C-x h C-e <f5> <f5>" '(:shows "Total: 2")
   "C-] f" '(:shows "no check yet")
   "u" '(:shows "Total: 1" :hides "Total: 2")
   "c wrong RET" '(:shows "FAILS") "f" '(:shows "a check fails")
   "u" '(:hides "FAILS")
   "c" '(:shows "(default Total: 1)") "RET" '(:shows "5 check")
   "M-< C-n C-SPC M-f c" '(:shows "Check (" :hides "ighlighted")
   "s" '(:shows "6 check \"shows tea\"")
   "f" '(:shows "Recorded") "q")
  (should (equal (inspect-test-steps)
                 '("type-text: tea pot" "send-keys: C-x h" "send-keys: C-e" "send-keys: <f5>"
                   "shows: \"Total: 1\"" "shows: tea"))))

(support-deftest inspect-by-hand-gives-the-script-that-a-person-would-write
  (inspect-test-package '(1+ n))
  (support-write "tally.el" "(defface tally '((t :inherit highlight)) \"\")
(defun tally-show () (interactive)
  (insert \"A \" (propertize \"fig\" 'face 'tally) \"\\nBy \" (user-login-name))
  (write-region nil nil \"~/saved\"))
(global-set-key [f6] #'tally-show) (provide 'tally)")
  (inspect-test-play
   "M-x llm-test-record-by-hand RET" '(:shows "0 start")
   "M-x tally-sh TAB RET" '(:shows "1 run-command \"tally-show\"")
   "C-] M-< C-n C-f C-f C-SPC C-e c" '(:shows "ace tally, ") '(:shows "ighlighted, ")
   "f" '(:shows "2 check")
   "C-n C-a C-SPC C-f c" '(:shows "Check (") "r" '(:shows "has taken the place")
   "F saved RET fig RET" '(:shows "4 check")
   "k C-x C-c" '(:shows "Emacs has exited") "C-] c" '(:shows "6 check")
   "f" '(:shows "Recorded") "q")
  (should (equal (inspect-test-steps)
                 '("run-command: tally-show" "styled: fig" "face: tally" "rows:" "\"By ‸⟨*⟩\""
                   "pin: styled" "file: \"~/saved\"" "shows: fig" "send-keys: C-x C-c"
                   "exits: true"))))

(support-deftest inspect-recording-by-hand-starts-from-the-command-line
  (inspect-test-package '(1+ n))
  (support-spec "width: 140")
  (let* ((arguments `("-Q" "-nw" "-L" ,support-lisp "-l" "llm-test"
                      ,(expand-file-name "inner/b.yaml")
                      "-f" "end-of-buffer" "-f" "llm-test-record-by-hand"))
         (results
          (support-play '((check :expectation "the child" :shows "Keys go to" :timeout 60)
                          (check :expectation "not the spec" :hides "group: b")
                          (type-text :text "tea")
                          (check :expectation "a step" :shows "type-text \"tea" :timeout 60)
                          (send-keys :keys "C-] q")
                          (check :expectation "closed" :hides "By hand" :timeout 60))
                        :init `((require 'term)
                                (switch-to-buffer (apply #'make-term "inner" ,support-emacs nil
                                                         ',arguments))
                                (term-char-mode)))))
    (should-not (member "FAILS" (support-statuses results)))))

(support-deftest inspect-stops-at-the-failing-step-and-lends-the-keyboard
  (inspect-test-record)
  (inspect-test-package '(+ n 7))
  (inspect-test-play
   "M-x llm-test-inspect RET" '(:shows ">  2 check" :in_order ["- | Total: 1" "+ | Total: 7"])
   "p p" '(:shows ">  0 start" :lacks "^Total") "n" '(:shows ">  1 send-keys" :matches "^Total: 7")
   "k M-: (* SPC 6 SPC 707) RET" '(:shows "4242")
   "M-x find-function RET tally-next RET C-u C-M-x C-x b w RET <f5> SPC SPC"
   '(:shows "Result: 14")
   "C-] C-x k RET"
   '(:elisp "(not (or (get-buffer \"*llm-test/b/1 steps*\")
                      (seq-some (lambda (pid)
                                  (eq (alist-get 'ppid (process-attributes pid)) (emacs-pid)))
                                (list-system-processes))))")))

(support-deftest inspect-opens-from-ert-and-update-keeps-a-reworded-test
  (inspect-test-record)
  (inspect-test-play
   "M-: (setq SPC llm-test-review SPC nil) RET C-r . RET SPC u p M-x llm-test-update RET"
   '(:shows "Finished.")
   "M-x llm-test-inspect RET" '(:shows "Point is on no test")
   "M-< TAB TAB RET M-x llm-test-inspect RET" '(:shows "The replay is green") "q")
  (should (equal (support-scripts "inner") '("inner/recordings/b/count-up.yaml"))))

(support-deftest inspect-accepts-rows-and-opens-the-script-at-the-step
  (inspect-test-package '(+ n 7))
  (inspect-test-write-script "- send-keys: <f5>" "# The total." "- check: one"
                             "  rows: ['Total: 1‸']" "  pin: marked" "  timeout: 0"
                             "- check: other" "  shows: absent" "  timeout: 0")
  (inspect-test-play
   "M-x llm-test-inspect RET" '(:shows "+ \"Total: 7‸\"")
   "a" '(:shows ">  3 check") "a" '(:shows "It cannot be accepted")
   "e" '(:cursor_line "- check: other")
   "C-s absent RET M-DEL Total M-x llm-test-run-at-point RET" '(:matches "Passed: +1"))
  (should (equal (seq-take (inspect-test-steps) 4)
                 '("send-keys: <f5>" "# The total." "rows:" "\"Total: 7‸\""))))

(support-deftest inspect-accept-asks-in-emacs-and-ert-has-the-keys-of-the-mode
  (inspect-test-record)
  (inspect-test-package '(+ n 7))
  (inspect-test-play
   "M-x llm-test-spec-mode RET C-c , r" '(:matches "Failed: +1")
   "C-c , a" '(:shows "+ \"Total: 7\"" :matches "^a accept, .*quit") "e"
   '(:cursor_line "- check: one")
   "M-x llm-test-accept RET" '(:matches "^a accept, .*quit\\?$") "a" '(:shows "1 passed"))
  (should (member "shows: \"Total: 7\"" (inspect-test-steps))))

(support-deftest inspect-takes-over-at-a-step-and-keeps-the-later-ones
  (inspect-test-package '(1+ n))
  (inspect-test-write-script "- send-keys: <f5>  # Once." "- check: two" "  shows: 'Total: 2'"
                             "  timeout: 0" "- type-text: slip" "- send-keys: <f5>"
                             "- check: three" "  shows: 'Total: 3'")
  (inspect-test-play
   "M-x llm-test-inspect RET" '(:shows ">  2 check")
   "t" '(:shows ">  1 send-keys" :matches "c check +F file")
   "k <f5> C-]" '(:matches "^Total: 2")
   "M-< C-n C-n C-SPC C-n C-n c" '(:shows "Check (") "r" '(:shows ">  3 check \"pins Total: 1\"")
   "n d" '(:shows ">  4 check" :hides "slip") "f" '(:shows "Recorded") "q")
  (should (equal (inspect-test-steps)
                 '("send-keys: <f5>  # Once." "send-keys: <f5>" "rows:" "\"Total: 1\""
                   "\"Total: 2‸\"" "pin: styled" "shows: 'Total: 2'" "timeout: 0"
                   "send-keys: <f5>" "shows: 'Total: 3'"))))

(support-deftest inspect-pins-a-row-that-is-marked-up-to-its-end
  (inspect-test-package '(1+ n))
  (inspect-test-play
   "M-x llm-test-record-by-hand RET" '(:shows "0 start") "t e a" '(:shows "type-text \"tea")
   "C-] M-< C-n C-SPC C-e c" '(:shows "Check (") "r"
   '(:shows "2 check \"pins tea\"") "q"))

(support-deftest inspect-by-hand-offers-no-invisible-text
  (inspect-test-package
   '(prog1 1 (insert (propertize "Secret" 'face '(:foreground "red" :background "red")))))
  (inspect-test-play "M-x llm-test-record-by-hand RET" '(:shows "0 start")
                     "<f5>" '(:shows "Total: 1") "C-] c" '(:shows "(default Total: 1)") "C-g"))

(provide 'inspect-test)
;;; inspect-test.el ends here
