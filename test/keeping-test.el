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

;;;; Files and exits

(support-deftest keeping-a-check-reads-files-in-place-of-the-screen
  (let* ((check (lambda (&rest evidence)
                  `(check :expectation "files" :timeout 0 ,@evidence)))
         (results
          (support-play
           `((eval-elisp :code "(write-region \"one\\ntwo\\n\" nil \"~/1.txt\")
                                (write-region \"three\" nil \"~/2.txt\") (insert \"four\")
                                (make-symbolic-link \"/etc/passwd\" \"~/link\")")
             ,(funcall check :file "~/*.txt" :shows "four")
             ,(funcall check :file "~/*.txt" :shows "one" :hides "three")
             ,(funcall check :file "~/*.txt" :rows ["one" "too"])
             ,(funcall check :file "~/*.org" :hides "one")
             ,(funcall check :no_file "~/?.txt")
             ,(funcall check :file "~/link" :shows "root")
             ,(funcall check :file "~/1.txt" :highlighted "one")
             ,(funcall check :file "~/*.txt" :rows ["one" "t⟨*⟩" ""] :no_file "~/*.org")))))
    (cl-loop for result in (cdr results)
             for wanted in '("FAILS: ~/1.txt: \"four\" is not in the file"
                             "FAILS: ~/2.txt: \"three\" is in the file" "+ \"two\""
                             "~/1.txt, ~/2.txt, ~/link." "matches ~/1.txt, ~/2.txt"
                             "ERROR: ~/link is a link" "ERROR: A file has no" "HOLDS")
             do (should (string-search wanted result)))))

(defconst keeping-test-saver
  "(add-hook 'kill-emacs-hook (lambda () (write-region \"saved\" nil \"~/state\")))"
  "A package that saves a file when Emacs ends.")

(support-deftest keeping-a-model-records-an-exit-and-goes-on-after-a-restart
  (keeping-test-suite keeping-test-saver "")
  (delete-directory "llm-tests/recordings" t)
  (support-expect
   (support-command "run" :script `((send-keys :keys "C-x C-c")
                                    (check :expectation "ends" :exits t)
                                    (check :expectation "saves" :file "~/state" :shows "saved")
                                    (restart-emacs) ,support-proven))
   0 "Recorded")
  (support-expect (support-command "run") 0)
  (support-package keeping-test-saver "(add-hook 'kill-emacs-query-functions #'ignore)")
  (support-expect (support-command "run") 1 "Emacs is still running"))

(support-deftest keeping-an-exit-is-red-unless-it-is-checked-and-is-no-crash
  (let ((exits "- {check: it ends, exits: true}")
        (quit "- send-keys: C-x C-c"))
    (pcase-dolist (`(,wanted . ,steps)
                   `(("exited with status 0" ,quit "- {check: it saves, file: state}")
                     ("Only restart-emacs" ,quit ,exits "- type-text: a")
                     ("exited with status 0" ,quit ,(string-replace "}" ", max-emacs: 20}" exits)
                      "- {check: it saves, file: state}")
                     ("killed by signal 9" "- eval-elisp: (signal-process (emacs-pid) 9)" ,exits)))
      (apply #'keeping-test-suite keeping-test-saver "" steps)
      (support-expect (support-command "run") 1 wanted))
    (keeping-test-suite "" "" "- eval-elisp: (run-at-time 0.3 nil 'kill-emacs)" exits)
    (support-expect (support-command "update") 0)))

;;;; Loading

(support-deftest keeping-loading-decides-between-source-and-compiled-and-a-failure-says-which
  (let ((run (lambda (keys)
               (support-write "llm-tests/a.yaml"
                              (format "group: a\nrequires: [pk]\n%s\ntests: [%s]" keys
                                      "{name: go, description: Go.}"))
               (support-command "run"))))
    (keeping-test-suite "(require 'pk-data)
(defun pk () (interactive) (pk--quietly (car pk-data)) (insert pk-data))
(defmacro pk--quietly (_) nil)"
                        "" "- run-command: pk" "- {check: data, shows: plum, timeout: 0}")
    (support-write "lisp/pk-data.el" ";; -*- lexical-binding: t -*-
(defconst pk-data (with-temp-buffer
                    (insert-file-contents (concat load-file-name \"/../../etc/data\"))
                    (buffer-string)))
(provide 'pk-data)")
    (support-write "etc/data" "plum")
    (support-expect (funcall run "") 0)
    (support-expect (funcall run "loading: compiled") 1 "pk()  at pk.el:3" "package was compiled")
    (should-not (directory-files-recursively "." "\\.elc\\'"))
    (call-process support-emacs nil nil nil "-Q" "--batch" "-L" "lisp" "-f" "batch-byte-compile"
                  "pk.el")
    (support-expect (funcall run "") 1 "loaded from pk.elc")
    (support-expect (funcall run "loading: source") 0)
    (support-write "etc/data" "fig")
    (support-expect (funcall run "loading: source") 1 "was loaded from source")))

(support-deftest keeping-a-compiled-package-has-its-autoloaded-macros-and-can-be-mutated
  (keeping-test-suite "(defun pk () (interactive) (insert (pk-word plum)))" "loading: compiled
autoloads: [pk-word]" "- run-command: pk" "- {check: word, shows: plum}")
  (support-write "pk-word.el" ";; -*- lexical-binding: t -*-
;;;###autoload
(defmacro pk-word (word) (symbol-name word))")
  (support-expect (support-command "run") 0)
  (should (string-match-p "mutants: [1-9][0-9]* caught" (cadr (support-command "mutate")))))

;;;; Variants

(defconst keeping-test-variants "init: (setq pk-word \"fig\")
variants:
  wide: {width: 120}
  German: {init: (setq pk-word \"Feige\")}"
  "The keys of a group with two variants.")

(defun keeping-test-with-variants ()
  "Write a suite with variants, whose package inserts a word."
  (keeping-test-suite "(defvar pk-word) (defun pk () (interactive) (insert pk-word))"
                      keeping-test-variants
                      "- run-command: pk" "- {check: fig, shows: fig, timeout: 0}"))

(support-deftest keeping-variants-share-one-script-and-have-no-screens
  (keeping-test-with-variants)
  (support-expect (support-command "update") 1 "ok    a/go@wide\nFAIL  a/go@german")
  (should (equal (directory-files "llm-tests/recordings/a" nil "go") '("go.screens" "go.yaml")))
  (should (equal (cadr (support-command "run" "@wide"))
                 "ok    a/go@wide\ntests: 1 passed, 0 failed, 0 errors, 0 skipped\n"))
  (support-expect (support-command "run" "llm-tests/a.yaml:8") 1 "2 passed, 1 failed")
  (support-expect (support-command "coverage") 0)
  (support-expect (support-command "prune") 0 "Every recording is in use")
  (let ((spec (support-read "llm-tests/a.yaml")))
    (support-write "llm-tests/a.yaml" (concat spec "  skip-variants: germna"))
    (support-expect (support-command "run") 2 "a.yaml:10:18: the group has no variant" "german")
    (support-write "llm-tests/a.yaml" (concat spec "  skip-variants: german"))
    (support-expect (support-run :env '("LLM_TEST_MODE=replay")) 0 "Ran 2 tests")))

(support-deftest keeping-variants-replay-what-the-same-run-has-recorded
  (keeping-test-with-variants)
  (delete-directory "llm-tests/recordings" t)
  (support-expect (support-command "run" :script `((run-command :command "pk")
                                                   ((check :expectation "fig" :shows "fig"
                                                           :timeout 0)
                                                    ,@support-pass)))
                  1 "2 replayed, 1 live" "2 passed, 1 failed"))

;;;; Accepting

(defun keeping-test-reword ()
  "Record a package with two checks, and then reword it."
  (let ((source "(defun pk () (interactive) (insert \"Total: 0\\nDone\"))"))
    (keeping-test-suite source "" "- run-command: pk" "# It starts at none."
                        "- {check: none, rows: ['Total: 0'], timeout: 0}"
                        "- {check: end, shows: Done, timeout: 0}")
    (support-expect (support-command "update") 0)
    (support-package (string-replace "Done" "Ready" (string-replace "Total" "Sum" source)))))

(support-deftest keeping-accept-reads-a-line-for-each-check
  (keeping-test-reword)
  (support-expect (support-command "run") 1 "accept llm-test/a/go")
  (let ((script (support-read (car (support-scripts)))))
    (support-expect (support-command "accept") 1 "go.yaml:5: llm-test/a/go" "+ \"Sum: 0\"")
    (should (equal script (support-read (car (support-scripts))))))
  (support-write "editor" "#!/bin/sh\nsed -i \"${1#+}s/end/ready/\" \"$2\"")
  (set-file-modes "editor" #o755)
  (support-expect (support-command "accept" :input "x\r\n a\r\ne\n" :env '("EDITOR=./editor"))
                  1 "fails at check \"ready\"" "1 accepted")
  (support-write (car (support-scripts))
                 (string-replace "ready" "end" (support-read (car (support-scripts)))))
  (support-expect (support-command "accept" :input "a") 0 "1 passed")
  (should (string-search "# It starts at none." (support-read (car (support-scripts))))))

(support-deftest keeping-accept-breaks-no-other-emacs-and-can-keep-both-checks
  (keeping-test-reword)
  ;; The other Emacs is this one, which tells another version and draws the old words.
  (support-write "other" (format "#!/bin/sh
case $* in --version) echo GNU Emacs 99.1; exit ;; esac
exec %s --eval '(setq emacs-version \"99.1\")' \"$@\"" support-emacs))
  (set-file-modes "other" #o755)
  (support-package "(defun pk () (interactive)
  (insert (if (equal emacs-version \"99.1\") \"Total\" \"Sum\") \": 0\\nDone\"))")
  (let ((env `(,(concat "LLM_TEST_OTHER_EMACSEN=" (expand-file-name "other"))
               "LLM_TEST_CONFINE=0")))
    (support-expect (support-command "accept" "--emacs" support-emacs "--emacs" "./other"
                                     :input "a\n" :env (cdr env))
                    1 "would fail on Emacs 99.1" "0 accepted")
    (support-expect (support-command "explore" "--emacs" support-emacs "--emacs" "./other")
                    2 "takes only one --emacs")
    (support-expect (support-command "accept" :input "a\nv\n" :env env)
                    0 "would fail on Emacs 99.1" "1 accepted")
    (should (string-search (format "max-emacs: %d\n" emacs-major-version)
                           (support-read (car (support-scripts)))))
    (support-expect (support-command "run" "--emacs" support-emacs "--emacs" "./other" :env env)
                    0 "2 passed")))

;;;; Names of the machine

(support-deftest keeping-a-models-script-does-not-rely-on-the-users-name
  (keeping-test-suite
   "(defun pk () (interactive) (insert \"By  \" (user-login-name) \"  today\"))" "")
  (delete-directory "llm-tests/recordings" t)
  (support-expect
   (support-command "run" :script `((run-command :command "pk")
                                    (check :expectation "row" :pin t
                                           :rows [,(format "By  %s  today" (user-login-name))])
                                    (check :expectation "name" :shows ,(user-login-name))
                                    ,support-pass))
   0)
  (should (string-search "\"By ⟨*⟩ today‸\"" (support-read (car (support-scripts)))))
  (should (string-search "may fail elsewhere" (nth 2 (support-results)))))

(provide 'keeping-test)
;;; keeping-test.el ends here
