;;; llm-test-hints.el --- Say how to go on with a test  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; A message ends in the next step, in words that fit how the run was started.
;; The module puts the test's name in the place of ⟨test⟩.

;;; Code:

(require 'cl-lib)
(require 'llm-test-settings)

(defun llm-test--shell-word (word)
  "Return WORD, in quotes if a shell needs them."
  (if (string-match-p "\\`[[:alnum:]_./=-]+\\'" word)
      word
    (concat "'" (string-replace "'" "'\\''" word) "'")))

(defun llm-test--plain-command (&optional function)
  "Return the command that started this Emacs, if it is plain and short.
Lisp on a command line may hold a key, and a build tool's is very long.
The command is changed to call FUNCTION, or else to run the tests."
  (let* ((words (cl-substitute-if (or function "ert-run-tests-batch-and-exit")
                                  (lambda (word)
                                    (member word '("llm-test-mutate" "llm-test-coverage"
                                                   "llm-test-accept"
                                                   "ert-run-tests-batch-and-exit")))
                                  (cdr command-line-args)))
         (command (mapconcat #'llm-test--shell-word
                             `(,(car command-line-args) ,@(unless site-run-file '("-Q"))
                               "--batch" ,@words)
                             " ")))
    (while (cond ((member (car words) '("-Q" "-q")) (pop words))
                 ((member (car words) '("-L" "-l" "-f" "--directory" "--load" "--funcall"))
                  (setq words (cddr words))
                  t)))
    (and (not words) (<= (length command) 300) command)))

(defun llm-test--variables (assignment is-alone)
  "Return the shell's ASSIGNMENT, if any, and those that find the specs.
With IS-ALONE, they have one test run alone."
  (let ((specs (and (llm-test--setting-origin "LLM_TEST_SPECS")
                    (llm-test--setting "LLM_TEST_SPECS"))))
    (string-join (delq nil (list assignment (and is-alone "LLM_TEST_ONLY=⟨test⟩")
                                 (and specs (concat "LLM_TEST_SPECS="
                                                    (llm-test--shell-word specs)))))
                 " ")))

(defun llm-test--how-to-run (assignment is-alone)
  "Return the words on how to run batch ERT again with the shell's ASSIGNMENT.
With IS-ALONE, that runs one test."
  (let ((command (llm-test--plain-command)))
    (concat (if command "run:" "run your test command with:")
            "\n  " (llm-test--variables assignment is-alone) (and command (concat " " command)))))

(defun llm-test--command ()
  "Return a shell command that runs one test alone.
It is the usual one, unless this Emacs was started by a plain one for ERT."
  (let ((own (and noninteractive (llm-test--plain-command))))
    (concat (llm-test--variables nil t) " "
            (if (and own (string-search "ert-run-tests" own))
                own
              (concat "emacs --batch -L " (llm-test--shell-word llm-test--directory)
                      " -l llm-test -f ert-run-tests-batch-and-exit")))))

(defun llm-test--batch-hints (has-model)
  "Return the module's plist of hints for batch ERT.  It may be that one HAS-MODEL."
  (let ((with-model (unless has-model "set LLM_TEST_MODEL and "))
        (accepting (llm-test--plain-command "llm-test-accept")))
    (list :accept (concat "If the package is right, run:\n  " (llm-test--variables nil t) " "
                          (if (string-search "llm-test-accept" (or accepting ""))
                              accepting
                            "llm-test accept"))
          :details (concat "To see its steps and its screen, "
                           (llm-test--how-to-run "LLM_TEST_VERBOSE=1" t))
          :record (concat "To record it, " with-model
                          (llm-test--how-to-run "LLM_TEST_MODE=record" t))
          :update (concat "To update it, " (llm-test--how-to-run "LLM_TEST_MODE=update" t))
          :record-all (concat "To record them, " with-model
                              (llm-test--how-to-run "LLM_TEST_MODE=auto" nil))
          :update-all (concat "To update them, "
                              (llm-test--how-to-run "LLM_TEST_MODE=update" nil)))))

(defconst llm-test--interactive-hints
  '( :details "To step through it, put point on the test and type M-x llm-test-inspect."
     :accept "If the package is right, type M-x llm-test-accept."
     :record "To record it, put point on the test and type M-x llm-test-record-by-hand, \
or with a model C-u M-x llm-test-run-at-point."
     :update "To update it, put point on the test and type M-x llm-test-update."
     :record-all "To record one, put point on it and type M-x llm-test-record-by-hand."
     :update-all "To update them, type C-u M-x llm-test-update in a spec.")
  "The module's plist of hints for an Emacs with a user.")

(defvar llm-test--hints-function nil
  "A function to take the place of `llm-test--batch-hints', or nil.")

(defun llm-test--hints (has-model)
  "Return the module's plist of how to go on.  It may be that one HAS-MODEL."
  (let ((hints (if noninteractive
                   (funcall (or llm-test--hints-function #'llm-test--batch-hints) has-model)
                 llm-test--interactive-hints)))
    (if (plist-get hints :command) hints `(:command ,(llm-test--command) ,@hints))))

(provide 'llm-test-hints)
;;; llm-test-hints.el ends here
