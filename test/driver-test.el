;;; driver-test.el --- Runs with no ERT test around them  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; Lisp can run specs without ERT's help.

;;; Code:

(require 'support)

(support-deftest driver-queue-runs-specs-with-no-ert-run
  (support-expect
   (support-run
    :scripts (cl-mapcar #'list (support-numbered 2) `(,support-proven (fail-test :reason "No")))
    :arguments
    (list "--eval"
          (prin1-to-string
           '(let* ((names (llm-test-register-tests "llm-tests"))
                   (run (llm-test--open-run names))
                   (tickets (mapcar (lambda (name) (llm-test--submit run name)) names)))
              (message "%s" (mapcar (lambda (ticket)
                                      (plist-get (llm-test--await run ticket) :outcome))
                                    (reverse tickets)))
              (message "%s" (llm-test--close-run run))))))
   0 "(failed passed)" "2 live"))

(provide 'driver-test)
;;; driver-test.el ends here
