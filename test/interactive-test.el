;;; interactive-test.el --- The commands of an interactive Emacs  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; The controller here is itself a child of llm-test, so these tests type
;; into a real terminal and read what it shows.

;;; Code:

(require 'support)

(defun interactive-test-play (steps &rest init)
  "Run STEPS, all of whose checks must hold, in an Emacs with llm-test and INIT."
  (let* ((spec (expand-file-name "inner/b.yaml"))
         (results (support-play steps :env support-unconfined
                                :init `((require 'llm-test) (find-file ,spec) ,@init))))
    (should-not (cl-intersection '("FAILS" "ERROR") (support-statuses results) :test #'equal))))

(defun interactive-test-spec ()
  "Write a spec whose second test has a recording that fails."
  (support-write "inner/b.yaml"
                 (concat "group: b\ntests:\n  - First.\n\n"
                         "  - description: Second.\n    init: (insert (getenv \"WORD\"))\n"))
  (support-expect
   (support-run :scripts `(("Second" ((check :expectation "word" :shows "GOOD") ,@support-pass)))
                :env '("LLM_TEST_MODE=record" "LLM_TEST_SPECS=inner" "LLM_TEST_ONLY=llm-test/b/2"
                       "LLM_TEST_ENV=WORD" "WORD=GOOD")
                :arguments '("-f" "ert-run-tests-batch-and-exit"))
   0 "Recorded"))

(support-deftest interactive-failure-at-point-is-explained-and-leads-back-to-the-spec
  (interactive-test-spec)
  (interactive-test-play
   '((run-command :command "llm-test-watch")
     (send-keys :keys "M->")
     (run-command :command "llm-test-run-at-point")
     (check :expectation "watched" :shows "\nWRONG" :timeout 60)
     (check :expectation "explained" :timeout 60
            :elisp "(with-current-buffer \"*ert*\"
                      (string-match-p \"differs at step 1[^z]*WRONG\" (buffer-string)))")
     (eval-elisp :code "(with-current-buffer \"b.yaml\" (goto-char 1))
                        (ert-find-test-other-window 'llm-test/b/2)")
     (check :expectation "found" :cursor_line "description: Second."))
   '(setenv "LLM_TEST_ENV" "WORD") '(setenv "WORD" "WRONG")))

(support-deftest interactive-backtrace-in-ert-links-to-the-source
  (interactive-test-spec)
  (support-write "pk.el" "\n(defun pk-boom () (car 1))\n(provide 'pk)")
  (support-write "inner/b.yaml" "group: b\nrequires: pk\ninit: (pk-boom)\ntests: [One.]\n")
  (interactive-test-play
   '((send-keys :keys "M->")
     (run-command :command "llm-test-run-at-point")
     (check :expectation "ended" :shows "Finished." :timeout 60)
     (send-keys :keys "C-x 1")
     (check :expectation "traced" :shows "pk-boom()  at pk.el:2")
     (click :text "pk.el:2")
     (check :expectation "opened" :cursor_line "(defun pk-boom"))
   '(setq llm-test-provider '(:api openai-chat :model "m" :url "http://127.0.0.1:1"))))

(support-deftest interactive-quit-leaves-no-child
  (let* ((pids (expand-file-name "pids"))
         (init (format "(write-region (format \"%%d \" (emacs-pid)) nil %S t) (while t)" pids))
         (prepare `(progn (setq llm-test-provider "openai-chat/unused")
                          (setenv "LLM_TEST_BASE_URL" "http://127.0.0.1:1")
                          (setenv "LLM_TEST_CONFINE" "0")
                          (letrec ((timer (run-with-timer
                                           0 0.05 (lambda ()
                                                    (when (file-exists-p ,pids)
                                                      (cancel-timer timer)
                                                      (signal-process (emacs-pid) 'INT))))))
                            (llm-test-register-tests "."))))
         (stopped `(and (not llm-test--selection)
                        (not (seq-some #'process-attributes
                                       (read (format "(%s)" (with-temp-buffer
                                                              (insert-file-contents ,pids)
                                                              (buffer-string)))))))))
    (support-write "inner/b.yaml" (format "group: b\ntests: [One., Two.]\ninit: %s\n" init))
    (interactive-test-play
     `((eval-elisp :code ,(prin1-to-string prepare))
       (send-keys :keys "M-x ert RET RET")
       (check :expectation "stopped" :timeout 60 :elisp ,(prin1-to-string stopped))))))

(provide 'interactive-test)
;;; interactive-test.el ends here
