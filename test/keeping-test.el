;;; keeping-test.el --- Evidence beyond the screen, and variants  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; What lets one suite prove real bugs, and serve every user's set-up.

;;; Code:

(require 'support)

(defun keeping-test-suite (source keys &rest steps)
  "Write a package with SOURCE, a group with the lines KEYS, and a script of STEPS."
  (support-package source)
  (support-write "llm-tests/a.yaml"
                 (concat "group: a\nrequires: [pk]\n" keys "\ntests:\n"
                         "- name: go\n  description: Go.\n"))
  (apply #'support-script "go" steps))

;;;; Quitting

(defun keeping-test-quit (keys)
  "See that a busy command is quit unless it inhibits that.  KEYS are the group's."
  (dolist (work '("(while t)" "(sleep-for 600)" "(let ((inhibit-quit t)) (while t))"))
    (keeping-test-suite
     (format "(defun pk () (interactive) (condition-case nil %s (quit (insert \"stopped\"))))
(global-set-key [f5] #'pk)" work)
     keys "- {send-keys: <f5>, quit_after: 0.2}" "- {check: it stops, shows: stopped}"
     "- {send-keys: x, quit_after: 30}" "- {check: it goes on, shows: stoppedx}")
    (support-write "load.el" "(setq llm-test-timeout 4)")
    (if (string-search "inhibit" work)
        (support-expect (support-command "run" "--load" "load.el") 1 "was interrupted")
      (support-expect (support-command "run") 0))))

(support-deftest keeping-quit-reaches-a-busy-command-on-a-terminal
  (keeping-test-quit ""))

(support-deftest keeping-quit-reaches-a-busy-command-in-a-client
  (keeping-test-quit "daemon: true"))

(support-deftest keeping-quit-reaches-a-busy-command-on-x
  (support-need-x)
  (keeping-test-quit "display: graphical"))

(provide 'keeping-test)
;;; keeping-test.el ends here
