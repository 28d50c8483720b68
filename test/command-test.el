;;; command-test.el --- The command, and how failures read  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; bin/llm-test, as a maintainer's shell runs it.

;;; Code:

(require 'support)

(defconst command-test-source
  "(defun pk () (interactive) (switch-to-buffer \"*pk*\") (insert \"fig\\napple\\n\"))"
  "A package that lists two fruits.")

(defun command-test-suite (&rest more)
  "Write the package with a test for each fruit, and with the tests MORE."
  (support-package command-test-source)
  (support-write "llm-tests/a.yaml"
                 (concat "group: a\nrequires: [pk]\ntests:\n"
                         (mapconcat (lambda (name) (format "- {name: %s, description: Eat %s.}\n"
                                                           name name))
                                    `("fig" "apple" ,@more) "")))
  (dolist (name '("fig" "apple"))
    (support-script name "- run-command: pk"
                    (format "- {check: it is listed, rows: [%s], timeout: 0}" name))))

(defun command-test-break ()
  "Have the package misspell the fig."
  (support-package (string-replace "fig" "fog" command-test-source)))

(support-deftest command-prints-a-line-for-each-test-and-a-failure-once
  (command-test-suite)
  (support-expect (support-command "run") 0 "2 tests have scripts with no screens")
  (support-expect (support-command "update") 0)
  (should (equal (support-command "run")
                 '(0 "ok    a/fig\nok    a/apple
tests: 2 passed, 0 failed, 0 errors, 0 skipped\n")))
  (command-test-break)
  (dolist (run (list (support-command "run" "fig")
                     (support-run :env '("LLM_TEST_MODE=replay" "LLM_TEST_ONLY=fig"))))
    (let ((output (support-expect run 1 "at llm-tests/recordings/a/fig.yaml:4")))
      (should (equal (mapcar (lambda (text) (support-count text output))
                             '("it is listed" "fog" "Steps:"))
                     '(1 1 0)))))
  (support-expect (support-command "run" "--verbose" "fig") 1 "Steps:" "Last screen:"))

(support-deftest command-failure-has-what-changed-before-it
  (command-test-suite)
  (support-script "fig" "- run-command: pk" "- type-text: plum"
                  "- {check: it is typed, rows: [plum], timeout: 0}")
  (support-expect (support-command "update" "fig") 0)
  (support-package (string-replace "apple\\n" "pear\\n*" command-test-source))
  (support-expect (support-command "run" "fig") 1 "first differed from the recorded one at step 1"
                  "+ | pear"))

(support-deftest command-advice-fits-the-failure
  (command-test-suite)
  (support-package "(defun pk () (interactive) (message \"Drawing\") (pk--draw))"
                   "(defun pk--draw () (car 5))")
  (let ((output (support-expect (support-command "run" "fig") 1 "pk--draw()  at pk.el:3"
                                "The message before it: Drawing"
                                "run --verbose llm-test/a/fig")))
    (should-not (string-match-p "is right\\|command-execute\\|record it" output))))

(support-deftest command-tests-without-a-recording-are-one-message
  (command-test-suite "one" "two" "three")
  (dolist (run (list (support-command "run") (support-run :env '("LLM_TEST_MODE=replay"))))
    (should (= 1 (support-count "no recording"
                                (support-expect run 1 "3 tests have no recording: a/one, a/t")))))
  (support-expect (support-command "run" "one" :script (list support-proven)) 0 "Recorded"))

(support-deftest command-places-a-load-error-at-its-form
  (command-test-suite)
  (dolist (mistake '("(pk--undefined)" "(defun pk--a ()\n  (pk--macro))" "(defun pk--b ()\n  (a"))
    (support-package "(defmacro pk--macro () (car 5))" "" ";; Line 4." mistake)
    (let ((output (support-expect (support-command "run") 1 "The same goes for 1 more")))
      (should (= 1 (support-count "  at pk.el:5\n" output)))
      (should-not (string-search "macroexp" output)))))

(support-deftest command-names-a-dependency-that-is-missing-or-old-once
  (command-test-suite)
  (support-package ";; Package-Requires: ((emacs \"28.1\")" ";;   (basket \"2.1\") (seq \"1\"))"
                   "(require 'basket)" command-test-source)
  (let ((missing (support-expect (support-command "run") 1 "has basket 2.1, but it is not")))
    (should (= 1 (support-count "Package-Requires" missing) (support-count "-L FOLDER" missing))))
  (dolist (version '("2.0" "2.10"))
    (support-write "dep/basket.el" (format ";; Version: %s\n(provide 'basket)" version))
    (should (= (support-count "the load path has 2.0"
                              (support-expect (support-command "run" "-L" "dep") 0))
               (if (equal version "2.0") 1 0)))))

(support-deftest command-option-beats-the-environment-and-a-wrong-one-is-named
  (command-test-suite)
  (support-write "load.el" "(setq llm-test-mode 'live)")
  (support-expect (support-command "run" "--load" "load.el" "--mode" "replay" "--jobs" "1"
                                   "--shard" "2/2" :env '("LLM_TEST_JOBS=x"))
                  0 "a/apple\n" "1 passed, 0 failed, 0 errors, 0 skipped")
  (pcase-dolist (`(,wanted . ,words)
                 '(("--jobs is \"0\"" "--jobs" "0") ("-L names none" "-L" "none")
                   ("--emacs names true" "--emacs" "true") ("--eval" "--eval" "(kill-emacs 9)")
                   ("\"--version\" in its name" "--" "--version") ("\"é f\" in its name" "é f")))
    (support-expect (apply #'support-command "run" words) 2 wanted)))

(support-deftest command-refuses-what-is-no-emacs
  (support-write "old" "#!/bin/sh\necho GNU Emacs 27.1\n")
  (set-file-modes "old" #o755)
  (pcase-dolist (`(,program ,wanted) '(("true" "is not GNU Emacs") ("./old" "is Emacs 27")
                                       ("emacs-99" "there is no program")))
    (support-expect (support-command "run" :env (list (concat "EMACS=" program))) 2 wanted)))

(support-deftest command-works-through-a-link-from-a-subfolder-with-installed-packages
  (command-test-suite)
  (support-package "(require 'basket)" command-test-source)
  (support-write "home/.emacs.d/elpa/basket-1/basket.el" "(provide 'basket)")
  (support-write "home/.emacs.d/elpa/basket-1/basket-pkg.el" "(define-package \"basket\" \"1\")")
  (support-write "home/.emacs.d/elpa/basket-1/basket-autoloads.el"
                 "(add-to-list 'load-path (file-name-directory load-file-name))")
  (make-symbolic-link support-program "link")
  (make-symbolic-link "../link" "llm-tests/link")
  (support-expect (support-run :command '("sh" "-c"
                                          "cd llm-tests/recordings; ../link run ../a.yaml:5")
                               :env (list (concat "EMACS=" support-emacs) "LLM_TEST_MODE="))
                  0 "a/apple" "1 passed"))

(support-deftest command-runs-on-several-emacsen-and-remembers-what-was-red
  (command-test-suite)
  (command-test-break)
  (support-expect (support-command "run" "--emacs" support-emacs "--emacs" support-emacs)
                  1 (format "FAIL  a/fig (Emacs %s)" emacs-version) "2 passed, 2 failed")
  (support-expect (support-command "run" "--last-failed") 1 "0 passed, 1 failed")
  (support-package command-test-source)
  (support-expect (support-command "run" "--last-failed") 0 "1 passed")
  (support-expect (support-command "run" "--last-failed") 0 "none of these tests was red"))

(support-deftest command-watch-outlives-a-broken-spec
  (command-test-suite)
  (let ((spec (support-read "llm-tests/a.yaml")))
    (support-expect
     (support-command
      "run" "--watch"
      :during (lambda (process)
                (let ((await (lambda (text)
                               (support-wait (lambda () (string-search text (buffer-string)))))))
                  (funcall await "2 passed")
                  (support-write "llm-tests/a.yaml" "gruop: a")
                  (funcall await "gruop")
                  (command-test-break)
                  (support-write "llm-tests/a.yaml" spec)
                  (funcall await "1 failed")
                  (interrupt-process process))))
     130 "--- Saved at")))

(support-deftest command-is-completed-by-bash
  (support-write "code" (support-expect (support-command "completion" "bash") 0))
  (support-write "try" ". ./code; function=$(complete -p llm-test | sed 's/.*-F //; s/ .*//')
COMP_WORDS=(llm-test run \"$@\"); COMP_CWORD=$(($# + 1))
$function llm-test \"${COMP_WORDS[-1]}\" \"${COMP_WORDS[-2]}\"; echo \"${COMPREPLY[@]}\"")
  (should (equal (process-lines "bash" "try" "--wa") '("--watch")))
  (should (equal (process-lines "bash" "try" "--mode" "re") '("replay record"))))

(support-deftest command-has-colour-only-on-a-terminal-that-wants-it
  (command-test-suite)
  (pcase-dolist (`(,variable ,has-colour) '(("NO_COLOR=" t) ("NO_COLOR=1" nil)))
    (let* ((process-environment (support-environment (list variable "TERM=xterm" "LLM_TEST_MODE="
                                                           (concat "EMACS=" support-emacs))))
           (output "")
           (process (make-process :name "llm-test" :command (list support-program "run")
                                  :connection-type 'pty :sentinel #'ignore
                                  :filter (lambda (_ text) (setq output (concat output text))))))
      (support-wait (lambda () (and (string-search "0 skipped" output)
                                    (not (process-live-p process)))))
      (should (eq has-colour (and (string-search "\e[32mok" output) t))))))

(support-deftest command-lists-prunes-and-merges
  (command-test-suite "new")
  (support-script "gone" "- {check: a, shows: a}")
  (support-expect (support-command "list" "new") 0 "llm-test/a/new  llm-tests/a.yaml:6:4  no rec")
  (support-expect (support-command "prune") 0 "Deleted llm-tests/recordings/a/gone.yaml")
  (support-expect (support-command "run" "fig" "--report-dir" "one" "--label" "first") 0)
  (support-expect (support-command "merge" "all" "one") 0)
  (should (string-search "\"label\": \"first\"" (support-read "all/results.json"))))

(ert-deftest command-init-gives-each-kind-of-package-a-test-that-can-fail ()
  (pcase-dolist (`(,source ,evidence ,old ,new)
                 `((,command-test-source "apple" "apple" "pear")
                   ("(defun pk-ask () (interactive) (read-string \"Fruit? \"))"
                    "Fruit?" "Fruit" "A")
                   ("(define-minor-mode pk-mode \"\" :lighter \" Pear\")" "Pear" "Pear" "A")
                   ("(defun pk-down () (interactive) (forward-line) (transpose-lines 1))"
                    "now starts with" "(transpose-lines 1)" "")
                   ("(defun pk () (interactive) (pop-to-buffer \"*pk*\") (insert \"o\"))"
                    "- \"o\"" "\"o\"" "\"x\"")
                   ("(defvar pk 1)" "Hello" "(defvar pk 1)" "(car 5)")))
    (support-project
      (delete-directory "llm-tests" t)
      (support-package source)
      (support-write ".gitattributes" "*.el diff=lisp")
      (support-expect (support-command "init") 0 "Wrote llm-tests/pk.yaml" "Next:" "explore")
      (should (string-search evidence (support-read (car (support-scripts)))))
      (support-write ".github/workflows/llm-test.yml" "mine")
      (support-expect (support-command "init") 0 "Kept llm-tests/pk.yaml")
      (should (equal (mapcar #'support-read '(".gitattributes" ".github/workflows/llm-test.yml"))
                     '("*.el diff=lisp\n*.screens linguist-generated\n" "mine")))
      (support-expect (support-command "run") 0 "1 passed")
      (support-package (string-replace old new source))
      (support-expect (support-command "run") 1))))

(provide 'command-test)
;;; command-test.el ends here
