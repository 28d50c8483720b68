;;; llm-test-mutate.el --- Show what the tests would let through  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; The module breaks the package in small ways and replays the tests.  This
;; file reads the settings.

;;; Code:

(require 'llm-test-listing)

(defun llm-test--mutation-options ()
  "Return the module's plist of options for mutation."
  `( :files ,(vconcat (llm-test--setting "LLM_TEST_MUTATE"))
     :sample-size ,(pcase (llm-test--setting "LLM_TEST_MUTANTS") ('all nil) (size size))
     :sample ,(llm-test--setting "LLM_TEST_SAMPLE")
     :since ,(llm-test--setting "LLM_TEST_SINCE")
     ,@(llm-test--run-options)))

;;;###autoload
(defun llm-test-mutate ()
  "Break the package in small ways, and list those that no test would catch.
The specs are those of this buffer's project.  In batch they are those that
are registered, or else the usual ones, and Emacs exits with status 0, or 1 if
a mutant is unchecked, or 2 if none could be tried."
  (interactive)
  (let ((llm-test--chooser "A mutant, which is wrong code by design,")
        (task (lambda ()
                (unless (llm-test--setting 'llm-test-confine)
                  (message "llm-test: Mutants are wrong code, and here they run with your rights"))
                `(:kind "mutate" :stops-on-sigint ,noninteractive ,@(llm-test--mutation-options)))))
    (if (not noninteractive)
        (llm-test--list-interactively "Mutants" #'llm-test-mutate task)
      (llm-test--remove-report t)
      (llm-test--list-in-batch task))))

(provide 'llm-test-mutate)
;;; llm-test-mutate.el ends here
