;;; explore-test.el --- Finding bugs that no test names  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; Explores small packages that have one planted bug, and measures coverage.

;;; Code:

(require 'mcp-client)

(defun explore-test-package (body &rest more)
  "Write a package whose key s runs BODY on line 4, and with the forms MORE."
  (support-spec "requires: pk" "init: (pk)")
  (support-write
   "pk.el"
   (mapconcat (lambda (form) (if (stringp form) form (prin1-to-string form)))
              `(";; -*- lexical-binding: t -*-"
                (defvar pk-marked nil)
                (defun pk-mark () (interactive) (setq pk-marked (not pk-marked)))
                (defun pk-show () (interactive) (when pk-marked ,body))
                "(defvar pk-mode-map '(keymap (?m . pk-mark) (?s . pk-show)))"
                (define-derived-mode pk-mode special-mode "Pk")
                (defun pk () (interactive) (switch-to-buffer "pk") (pk-mode))
                ,@more (provide 'pk))
              "\n")))

(defun explore-test-run (&rest env)
  "Explore with the entries of ENV, and otherwise with a small budget.
That is two episodes from the spec, and one from a made-up start."
  (support-need-landlock 2)
  (support-run :env `(,@env "LLM_TEST_SEED=1" "LLM_TEST_ACTIONS=90")
               :arguments '("-f" "llm-test-explore")))

(defun explore-test-replay ()
  "Replay the saved findings."
  (support-run :env '("LLM_TEST_MODE=replay")
               :arguments '("--eval" "(ert-run-tests-batch-and-exit \"/found/\")")))

(support-deftest explore-error-is-shrunk-saved-known-and-then-a-regression-test
  (explore-test-package '(car pk-marked))
  (support-expect (explore-test-run "LLM_TEST_REPORT_DIR=out") 1
                  "pk.el:4: error: Wrong type argument: listp, t, in pk-show\n" "  Keys: m s\n"
                  "findings: 1 new, 0 known, in 90 actions, seed 1\n")
  (should (string-search "<failure" (support-read "out/junit.xml")))
  (should (equal (directory-files "llm-tests" nil "^[^.]") '("a.yaml")))
  (support-expect (explore-test-run "LLM_TEST_SAVE=1")
                  1 "Saved as llm-test/found/pk-show-without-wrong-type-argument")
  (support-expect (explore-test-replay) 0 "1 expected failures")
  (let ((found (support-read "llm-tests/found.yaml")))
    (support-write "llm-tests/found.yaml" (concat "skip: Not a bug.\n" found))
    (support-expect (explore-test-run) 0 "0 new, 1 known")
    (support-write "llm-tests/found.yaml" (string-replace "failure: true" "failure: false" found)))
  (support-expect (explore-test-replay) 1 "An error was signalled")
  (explore-test-package '(user-error "Unmark first"))
  (support-expect (explore-test-replay) 0 "1 results as expected"))

(support-deftest explore-prefers-a-spec-s-start-to-one-that-it-has-made-up
  (explore-test-package '(car pk-marked))
  (dolist (seed '(1 2 3 4))
    (support-expect (explore-test-run (format "LLM_TEST_SEED=%d" seed) "LLM_TEST_ACTIONS=240")
                    1 "  Keys: m s\n")))

(support-deftest explore-loads-a-package-whose-variables-have-no-prefix
  (explore-test-package '(car pk-marked) '(defvar file nil) '(defvar name nil)
                        '(defvar inventory nil))
  (support-expect (explore-test-run) 1 "pk.el:4: error: " "findings: 1 new"))

(support-deftest explore-hang-exit-and-late-error-are-found-and-replay
  (pcase-dolist (`(,body . ,headline)
                 '(((while t) . "pk.el:4: hang: ")
                   ((let ((inhibit-quit t) (debug-on-event nil)) (while t))
                    . "pk.el:4: hang: Emacs hangs, and cannot be interrupted")
                   ((kill-emacs 3) . "pk.el:4: exit: The child Emacs exited with status 3")
                   ((run-at-time 0.3 nil #'pk-late) . "pk.el:8: error: Error running timer")
                   ((run-at-time 0.3 nil #'pk-spin) . "pk.el:9: hang: ")))
    (explore-test-package body '(defun pk-late () (car 1)) '(defun pk-spin () (while t)))
    (support-expect (explore-test-run "LLM_TEST_SAVE=1")
                    1 headline "Keys: m s\n" "Saved as" "1 new")
    (support-expect (explore-test-replay) 0 "1 expected failures")
    (delete-file "llm-tests/found.yaml")))

(support-deftest explore-a-known-exit-hides-no-other
  (explore-test-package '(kill-emacs 3))
  (support-expect (explore-test-run "LLM_TEST_SAVE=1") 1 "1 new, 0 known")
  (explore-test-package '(kill-emacs 3)
                        '(defun pk-crash () (interactive) (signal-process (emacs-pid) 'kill)))
  (support-expect (explore-test-run "LLM_TEST_ACTIONS=100")
                  1 "killed by signal 9, in pk-crash" "1 new, 1 known"))

(support-deftest explore-finding-is-placed-in-the-source-on-github-and-in-reports
  (explore-test-package '(car pk-marked))
  (support-expect (explore-test-run "GITHUB_ACTIONS=true" "LLM_TEST_REPORT_DIR=out")
                  1 "\n::error file=pk.el,line=4,")
  (should (string-search "file=\"pk.el\" line=\"4\"" (support-read "out/junit.xml"))))

(support-deftest explore-finds-nothing-in-what-a-package-refuses-or-must-not-run
  (explore-test-package '(error "Not now")
                        '(defun pk-wipe () (interactive) (car 1))
                        '(defun pk--inner () (interactive) (car 1))
                        '(defun pk-other () (interactive) (car 1))
                        '(defvar pk-other-map '(keymap (?o . pk-other)))
                        '(defun pk-eval () (interactive) (eval 'typed t))
                        '(defun pk-help () (interactive) (browse-url "x") (car 1))
                        '(defun pk-ask (_) (interactive "sWhy? ") (yes-or-no-p "Sure? ")))
  (support-expect (explore-test-run "LLM_TEST_AVOID=wipe$" "LLM_TEST_ACTIONS=200") 0 "0 new"))

(support-deftest explore-key-without-a-command-is-saved-too
  (explore-test-package nil '(define-key pk-mode-map "x" 'pk-gone))
  (support-expect (explore-test-run "LLM_TEST_SAVE=1")
                  1 "pk.el:8: undefined: x in pk-mode-map is bound to pk-gone" "Saved as")
  (support-expect (explore-test-run) 0 "0 new, 1 known")
  (explore-test-package nil)
  (support-expect (explore-test-replay) 1 "passed, but has `expected-failure`"))

(support-deftest explore-key-whose-command-comes-with-its-mode-is-not-undefined
  (explore-test-package nil '(define-key pk-mode-map "x" 'pk-late)
                        '(defvar pk-idle-map '(keymap (?y . pk-never)))
                        '(add-hook 'pk-mode-hook (lambda () (defun pk-late () (interactive)))))
  (support-spec "requires: pk")
  (support-expect (explore-test-run "LLM_TEST_ACTIONS=100") 0 "0 new"))

(support-deftest explore-names-a-slow-command-and-what-does-not-come-again
  (explore-test-package '(let ((end (+ 2 (float-time (get-internal-run-time)))))
                           (while (< (float-time (get-internal-run-time)) end))))
  (support-expect (explore-test-run) 0 "pk-show is slow, and no hang: m s takes " "0 new")
  ;; Only a child that chooses moves tells the module of its situation.
  (explore-test-package '(when (eq llm-test-probe--news-function 'llm-test-probe--situation)
                           (car pk-marked)))
  (support-expect (explore-test-run "LLM_TEST_ONLY=a/1") 0 "0 new"
                  "did not come again in a fresh Emacs: Wrong type argument: listp, t, in pk-show"))

(support-deftest explore-twins-and-one-quit-are-one-finding-each
  (explore-test-package nil '(defun pk-go-up () (interactive) (car 1))
                        '(defun pk-go-down () (interactive) (car 2))
                        '(defun pk--read () (condition-case nil (read-string "? ") (quit 0)))
                        '(defun pk-one () (interactive) (length (pk--read)))
                        '(defun pk-two () (interactive) (length (pk--read))))
  (support-expect (explore-test-run "LLM_TEST_ACTIONS=600")
                  1 "The like comes in pk-go-" " RET C-g\n" "2 new"))

(support-deftest explore-endless-recursion-is-the-same-bug-compiled-and-from-source
  (explore-test-package '(pk-show))
  (let ((run (explore-test-run)))
    (support-expect run 1 "pk.el:4: error: " "Keys: m s\n" "1 new")
    (should-not (string-match-p "only with the package\\|\\(^    pk-show.*\n\\)\\1" (cadr run)))))

(support-deftest explore-saves-a-bug-of-the-compiled-package-as-that
  (explore-test-package '(pk-later) '(defmacro pk-later () nil))
  (support-expect (explore-test-run "LLM_TEST_SAVE=1") 1 "Invalid function: pk-later" "Saved as")
  (should (string-search "loading: compiled" (support-read "llm-tests/found.yaml")))
  (support-expect (explore-test-replay) 0 "1 expected failures"))

(support-deftest explore-without-specs-turns-modes-on-and-shrinks-its-own-text
  (delete-directory "llm-tests" t)
  (support-write "lisp/pk.el" "(defvar pk-mode-map '(keymap (f5 . pk-sum)))
(define-minor-mode pk-mode \"\")
(defun pk-sum () (interactive) (when (string-search \"plum\" (buffer-string)) (+ 'plum)))")
  (support-expect (explore-test-run "LLM_TEST_ACTIONS=100" "LLM_TEST_SAVE=1")
                  1 "lisp/pk.el:3: error" "holds \"| plum | 10    |\"\n" "Keys: <f5>\n" "Saved as")
  (support-expect (explore-test-replay) 0 "1 expected failures"))

(support-deftest explore-that-cannot-explore-says-why-with-status-2
  (make-directory "empty/llm-tests" t)
  (support-expect (support-run :arguments '("--chdir" "empty" "-f" "llm-test-explore")
                               :env support-unconfined)
                  2 "There is no Lisp library")
  (support-write "pk.el" "(defun pk ())")
  (support-expect (explore-test-run) 2 "no command and no key is defined in pk")
  (support-write "pk.el" "(require 'absent)")
  (support-expect (explore-test-run) 2 "The library pk does not load" "absent")
  (explore-test-package nil)
  (pcase-dolist (`(,setting . ,message) '(("LLM_TEST_ACTIONS=0" . "LLM_TEST_ACTIONS is \"0\"")
                                          ("LLM_TEST_AVOID=(" . "LLM_TEST_AVOID is no regular")
                                          ("LLM_TEST_AVOID=pk" . "None of the package's commands")
                                          ("LLM_TEST_SAVE=maybe" . "LLM_TEST_SAVE is \"maybe\"")
                                          ("LLM_TEST_EXPLORE=no.el" . "no.el is no file")))
    (support-expect (explore-test-run setting) 2 message)))

(support-deftest explore-keeps-its-findings-when-it-is-interrupted
  (support-need-landlock 2)
  (explore-test-package '(car pk-marked))
  (support-expect
   (support-run :env '("LLM_TEST_ACTIONS=100000000") :arguments '("-f" "llm-test-explore")
                :during (lambda (process)
                          (support-wait (lambda () (string-search "1 findings" (buffer-string))))
                          (signal-process process 'INT)))
   1 "pk.el:4: error" "stopped before this was confirmed" "findings: 1 new"))

(support-deftest explore-lists-findings-in-a-buffer-from-which-the-inspector-opens-one
  (explore-test-package '(car pk-marked))
  (make-directory "inner")
  (dolist (file '("pk.el" "llm-tests"))
    (rename-file file "inner/"))
  (support-spec "width: 140"
                "env: {LLM_TEST_SEED: 1, LLM_TEST_ACTIONS: 90, LLM_TEST_CONFINE: 0}")
  (support-holds '((send-keys :keys "M-x llm-test-explore RET")
                   (check :expectation "listed" :shows "Keys: m s" :timeout 60)
                   (send-keys :keys "C-x o M-< C-n C-n i")
                   (check :expectation "opened" :shows ">  3 check" :timeout 60)
                   (send-keys :keys "q"))
                 :env support-unconfined
                 :init `((require 'llm-test)
                         (find-file ,(expand-file-name "inner/pk.el")))))

(support-deftest explore-coverage-names-what-no-test-uses-also-under-mcp
  (explore-test-package '(car pk-marked) '(defcustom pk-size 1 "") '(defcustom pk-title "" ""))
  (support-spec "requires: pk" "init: (pk) (setq pk-size 2)")
  (support-write "llm-tests/recordings/a/do-as-the-script-says.yaml"
                 "format: 3\nsteps: [run-command: pk-show, send-keys: m, {check: a, shows: Pk}]
verdict: passed")
  (let ((coverage (lambda () (support-run :arguments '("-f" "llm-test-coverage")))))
    (support-expect (funcall coverage) 0
                    "pk.el:5: untested key s in pk-mode-map\npk.el:9: untested option pk-title\n"
                    "coverage: 3 of 3 commands, 1 of 2 keys, 1 of 2 options\n")
    (mcp-client-with (:env support-unconfined)
      (mcp-client-expect (mcp-client-call "coverage") "1 of 2 keys")
      (mcp-client-expect (mcp-client-call "explore" :actions 50 :seed 1) "pk.el:4: error" "1 new"))
    (support-spec "requires: pk")
    (support-expect (funcall coverage) 2 "The suite is red")))

(support-deftest explore-two-runs-that-save-at-once-lose-no-finding
  (support-need-landlock 2)
  (let ((commands (mapcar (lambda (n) (intern (format "pk-crash-%d" n))) '(1 2 3 4 5 6))))
    (apply #'explore-test-package nil
           (mapcar (lambda (name) `(defun ,name () (interactive) (car 1))) commands))
    (let ((runs (mapcar (lambda (avoided)
                          (let ((process-environment
                                 (support-environment
                                  `("LLM_TEST_SAVE=1" "LLM_TEST_SEED=1" "LLM_TEST_ACTIONS=100"
                                    ,(concat "LLM_TEST_AVOID=" avoided)))))
                            (start-process "explorer" nil support-emacs "-Q" "--batch"
                                           "-L" support-lisp "-l" "llm-test"
                                           "-f" "llm-test-explore")))
                        '("-[12]$" "-[56]$"))))
      (support-wait (lambda () (not (cl-some #'process-live-p runs))))))
  (support-expect (explore-test-replay) 0 "6 expected failures"))

(support-deftest explore-keeps-the-waits-of-the-script-that-it-starts-from
  (support-write "pk.el" ";; -*- lexical-binding: t -*-
(defvar pk-ready nil)
(defun pk-start () (interactive)
  (make-process :name \"pk\" :command '(\"sleep\" \"0.3\") :noquery t
                :sentinel (lambda (&rest _) (setq pk-ready t) (message \"Ready\"))))
(defun pk-use () (interactive) (when pk-ready (car pk-ready)))
(provide 'pk)")
  (support-spec "requires: pk")
  (support-write "llm-tests/recordings/a/do-as-the-script-says.yaml"
                 "format: 3
steps: [run-command: pk-start, {run-command: pk-use, wait_for: Ready}, {check: a, shows: x}]
verdict: passed")
  (support-expect (support-run :env '("LLM_TEST_SEED=1" "LLM_TEST_ACTIONS=160")
                               :arguments '("-f" "llm-test-explore"))
                  1 "pk.el:6: error" "Keys: M-x pk-start RET M-x pk-use RET"))

(support-deftest explore-reads-definitions-and-cookies-however-they-are-laid-out
  (support-write "pk.el" ";; -*- lexical-binding: t -*-
(defconst pk-example \"
(defun pk-boom ())\")
(define-minor-mode pk-a-mode \"Extra.\" :keymap '(([f5] . pk-boom)))
;;;###autoload
(define-minor-mode
  pk-main-mode \"Main.\" :keymap '(([f5] . pk-boom)))
(when t
  (defun
    pk-boom () (interactive) (car (or pk-a-mode pk-main-mode))))
(provide 'pk)")
  (delete-directory "llm-tests" t)
  (support-expect (support-run :env '("LLM_TEST_SEED=1" "LLM_TEST_ACTIONS=100")
                               :arguments '("-f" "llm-test-explore"))
                  1 "pk.el:9: error" "(pk-main-mode 1)"))

(provide 'explore-test)
;;; explore-test.el ends here
