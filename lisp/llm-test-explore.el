;;; llm-test-explore.el --- Find bugs that no test names  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; The module uses the package with generated actions, alone or beside an
;; earlier revision, and measures what the tests leave unused.  This file reads
;; the settings.

;;; Code:

(require 'llm-test-listing)

(defun llm-test--explore-options ()
  "Return the module's plist of options for exploring, comparing and coverage."
  `( :spec-folder ,(directory-file-name (or (and noninteractive (caar (last llm-test--registered)))
                                            (llm-test--usual-folder)))
     :start-folder ,(llm-test--start-folder)
     :libraries ,(vconcat (llm-test--setting "LLM_TEST_EXPLORE"))
     :has-chosen-tests ,(and (or llm-test--has-patterns (llm-test--setting "LLM_TEST_ONLY")) t)
     :actions ,(llm-test--setting "LLM_TEST_ACTIONS")
     :seed ,(llm-test--setting "LLM_TEST_SEED")
     :avoid ,(llm-test--setting "LLM_TEST_AVOID")
     :saves ,(llm-test--setting "LLM_TEST_SAVE")
     ,@(llm-test--run-options)))

;;;###autoload
(defun llm-test-explore ()
  "Use the package with generated actions, and list what breaks.
This needs neither a model nor a spec.  In the list, `llm-test-inspect' steps
through the finding at point.
In batch, Emacs exits with status 0, or 1 if a finding is new, or 2 if nothing
could be explored."
  (interactive)
  (let ((llm-test--chooser "The explorer")
        (task (lambda ()
                `(:kind "explore" :stops-on-sigint ,noninteractive ,@(llm-test--explore-options)))))
    (if noninteractive
        (llm-test--list-in-batch task t)
      (llm-test--list-interactively "Findings" #'llm-test-explore task t))))

;;;###autoload
(defun llm-test-compare (&optional revision)
  "List what a user would see differently in the git REVISION and now.
By default that is HEAD if a library has uncommitted changes, and otherwise the
commit before.  With a prefix argument, ask for it.  This needs neither a model
nor a spec.
In batch, Emacs exits with status 0, or 1 if a change breaks something, or 2 if
nothing could be compared."
  (interactive (list (and current-prefix-arg (read-string "Compare with the revision: "))))
  (let ((llm-test--chooser "The comparison")
        (task (lambda ()
                `( :kind "compare" :revision ,revision :stops-on-sigint ,noninteractive
                   ,@(llm-test--explore-options))))
        (again (lambda () (interactive) (llm-test-compare revision))))
    (if noninteractive
        (llm-test--list-in-batch task t)
      (llm-test--list-interactively "Differences" again task t))))

;;;###autoload
(defun llm-test-coverage ()
  "Replay the tests, and list the commands, keys and options that none uses.
In batch, Emacs exits with status 0, or 2 if the suite is red."
  (interactive)
  (let ((task (lambda () `(:kind "coverage" ,@(llm-test--explore-options)))))
    (if noninteractive
        (llm-test--list-in-batch task t)
      (llm-test--list-interactively "Coverage" #'llm-test-coverage task t))))

(provide 'llm-test-explore)
;;; llm-test-explore.el ends here
