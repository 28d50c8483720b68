;;; compare-test.el --- What a change does to the screen  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; Compares a small package with a revision of it that git has.

;;; Code:

(require 'mcp-client)

(defconst compare-test-source ";; -*- lexical-binding: t -*-
(defcustom pk-unit 'gram \"The unit.\" :type '(choice (const gram) (const ounce)) :group 'games)
(defface pk-weight '((t :weight bold)) \"A weight.\" :group 'games)
(defvar pk-grams 0)
(defun pk--draw ()
  (erase-buffer) (insert \"Scales\\n\" (propertize (format \"%d g\" pk-grams) 'face 'pk-weight)))
(defun pk-more () \"Add some.\" (interactive) (setq pk-grams (+ pk-grams 10)) (pk--draw))
(defun pk-unit () (interactive) (message (if (eq pk-unit 'ounce) \"Ounces\" \"Grams\")))
(defun pk-luck () (interactive)
  (message \"%d at %s in %s\" (random 999) (format-time-string \"%T.%N\") (expand-file-name \"~\")))
(defun pk-pid () (interactive) (message \"Process %d\" (emacs-pid)))
(defvar pk-mode-map '(keymap (?m . pk-more) (?u . pk-unit) (?l . pk-luck) (?p . pk-pid)))
(define-derived-mode pk-mode nil \"Pk\")
;;;###autoload
(defun pk () (interactive) (switch-to-buffer \"pk\") (pk-mode) (pk--draw))
(defun pk--spare () 1)
(provide 'pk)
"
  "The package as the revision has it.")

(defun compare-test-git (&rest arguments)
  "Run git with ARGUMENTS, and return the lines that it prints."
  (let ((process-environment (support-environment nil)))
    (apply #'process-lines "git" "-c" "user.name=T" "-c" "user.email=t@example.com" arguments)))

(defun compare-test-commit ()
  "Commit the project, and make it a repository if it is none."
  (compare-test-git "init" "-q")
  (compare-test-git "add" "--" "*.el")
  (compare-test-git "commit" "-qm" "Weigh"))

(defun compare-test-edit (&rest edits)
  "Write the package with EDITS, which are old and new texts in turn."
  (let ((source compare-test-source))
    (while edits
      (should (string-search (car edits) source))
      (setq source (string-replace (pop edits) (pop edits) source)))
    (support-write "pk.el" source)))

(defun compare-test-change (&rest edits)
  "Commit the package with no spec, and leave EDITS uncommitted."
  (support-need-landlock 2)
  (delete-directory "llm-tests" t)
  (compare-test-edit)
  (compare-test-commit)
  (apply #'compare-test-edit edits))

(defun compare-test-run (&rest arguments)
  "Compare with ARGUMENTS, and otherwise with a small budget."
  (apply #'support-command "compare" "--seed" "1" "--actions" "120" arguments))

(support-deftest compare-shows-each-cause-once-also-behind-another-and-names-what-never-ran
  (compare-test-change "Scales" "Balance" "\"Grams\"" "\"In grams\"" "--spare () 1" "--spare () 2"
                       "(interactive) (setq pk-grams (+ pk-grams 10))"
                       "(interactive) (setq pk-grams (+ 10 pk-grams))")
  (let ((status (compare-test-git "status" "--porcelain" "--ignored")))
    (support-expect (compare-test-run) 0
                    "pk.el:5: differs: pk--draw\n" "  Keys: M-x pk RET\n  HEAD (-) and now (+):
  - | Scales\n  + | Balance\n"
                    "pk.el:8: differs: pk-unit\n" "  + | In grams\n"
                    "pk.el:16: not reached: pk--spare\n"
                    "differences: 2 shown, 0 broken, 3 of 4 changes reached, in 120 actions")
    (should (equal (compare-test-git "status" "--porcelain" "--ignored") status))))

(support-deftest compare-takes-no-noise-for-a-difference-and-no-docstring-for-a-change
  (compare-test-change "(random 999)" "(random (* 9 111))" "(emacs-pid)" "(+ (emacs-pid))")
  (support-expect (compare-test-run) 0 "0 shown, 0 broken, 2 of 2 changes")
  (compare-test-edit "Add some." "Add more." "(defvar pk-grams" ";; So far.\r\n(defvar  pk-grams")
  (support-expect (compare-test-run) 0 "no Lisp has changed since HEAD" "0 of 0 changes"))

(support-deftest compare-shows-a-new-command-only-if-it-draws-something
  (compare-test-change "(defun pk--spare" "(defun pk-rest () (interactive))
(defun pk-tare () (interactive) (message \"Tared\"))\n(defun pk--spare")
  (support-spec "requires: pk" "init: (pk)")
  (support-write "llm-tests/recordings/a/do-as-the-script-says.yaml"
                 "format: 3\nsteps: [send-keys: u, run-command: pk-rest, {check: a, shows: g}]
verdict: passed")
  (support-expect (compare-test-run) 0 "pk.el:17: differs: pk-tare"
                  "1 shown, 0 broken, 2 of 2 changes"))

(support-deftest compare-takes-a-new-function-for-run-only-once-it-is-called
  (compare-test-change "(defun pk--spare () 1)" "(defun pk--spare (_) 1) (defun pk--new () (ding))
(defun pk-one () (interactive) (message \"One\"))
(defun pk-two () (interactive) (message \"Two\"))")
  (support-spec "requires: pk" "init: (pk)")
  (support-expect (compare-test-run) 0 "not reached: pk--spare" "not reached: pk--new"
                  "2 shown, 0 broken, 2 of 4 changes"))

(support-deftest compare-sees-through-chance-and-the-clock
  (compare-test-change " at %s in " " on %s in ")
  (support-expect (compare-test-run) 0 "pk.el:9: differs: pk-luck" "1 shown"))

(support-deftest compare-aims-at-an-option-a-face-and-a-keymap
  (compare-test-change "\"Ounces\"" "\"Oz\"")
  (support-expect (compare-test-run) 0 "(setq pk-unit 'ounce)" "+ | Oz\n" "1 shown")
  (compare-test-edit ":weight bold" ":underline t")
  (support-expect (compare-test-run) 0 "pk.el:3: differs: pk-weight"
                  "    | 0 g\n  - style, bold: 0 g")
  (compare-test-edit "(?m . pk-more) " "")
  (support-expect (compare-test-run) 0 "pk.el:12: differs: pk-mode-map" "Keys: M-x pk RET m\n"))

(support-deftest compare-mistypes-texts-where-none-shows-a-change-of-syntax
  (compare-test-change)
  (let ((write (lambda (rule)
                 (support-write "pk.el" (format "(defun pk--tags (end)
  (put-text-property (point) end 'pk-rule %S) (re-search-forward %1$S end t))
(define-derived-mode pk-mode text-mode \"Pk\" (setq font-lock-defaults '(((pk--tags . 'bold)))))
(provide 'pk)" rule)))))
    (funcall write "[a-z]#")
    (compare-test-commit)
    (funcall write "[0-9]#")
    (support-expect (compare-test-run "--actions" "10") 0 "pk.el:1: differs: pk--tags"
                    "Keys: none" "- style, bold: ")))

(support-deftest compare-types-a-keyword-that-the-change-has-added
  (compare-test-change)
  (let ((write (lambda (&rest words)
                 (support-write "pk.el" (format "(defconst pk-rules (list (regexp-opt '%S)))
(define-derived-mode pk-mode text-mode \"Pk\" (setq font-lock-defaults '(pk-rules)))
(provide 'pk)" words)))))
    (funcall write "pour")
    (compare-test-commit)
    (funcall write "pour" "steep")
    (support-expect (compare-test-run "--actions" "10") 0 "differs: pk-rules" ": steep\n")))

(support-deftest compare-finds-the-one-text-that-shows-a-rule-of-font-lock
  (compare-test-change)
  (let ((write (lambda (face)
                 (support-write "pk.el" (format "(defconst pk-rules '((\"@steep\" . '%s)))
(define-derived-mode pk-mode text-mode \"Pk\" (setq font-lock-defaults '(pk-rules)))
(provide 'pk)" face)))))
    (funcall write 'bold)
    (support-write "test/pk-test.el"
                   (mapconcat (lambda (number)
                                (format "(ert-deftest pk-%d () (pk-mode) (insert \"%s %1$d\"))"
                                        number (if (= number 170) "@steep" "Pour")))
                              (number-sequence 1 300) "\n"))
    (compare-test-commit)
    (funcall write 'underline)
    (support-expect (compare-test-run) 0 "pk.el:1: differs: pk-rules" "holds \"@steep 170\""
                    "Keys: none")))

(support-deftest compare-takes-the-scripts-of-the-suite
  (compare-test-change "(format \"%d g\" pk-grams)"
                       "(format (if (> pk-grams 390) \"%d G\" \"%d g\") pk-grams)")
  (support-spec "requires: pk" "init: (pk)")
  (support-write "llm-tests/recordings/a/do-as-the-script-says.yaml"
                 (format "format: 3\nsteps: [type-text: %s, {check: a, shows: 400 g}]
verdict: passed"
                         (make-string 40 ?m)))
  (support-expect (compare-test-run "--actions" "1") 0 "+ | 400 G" "1 shown"))

(support-deftest compare-is-red-only-for-what-has-become-broken
  (compare-test-change "(+ pk-grams 10)" "(+ pk-grams 'ten)")
  (support-expect (compare-test-run "--report-dir" "out") 1
                  "pk.el:7: breaks: Wrong type argument" "Keys: M-x pk RET m\n" "0 shown, 1 broken")
  (should (string-search "file=\"pk.el\" line=\"7\"" (support-read "out/junit.xml")))
  (compare-test-commit)
  (support-expect (compare-test-run) 1 "1 broken")
  (compare-test-edit "(+ pk-grams 10)" "(+ pk-grams 'eleven)")
  (support-expect (compare-test-run) 0 "0 shown, 0 broken")
  (compare-test-edit "nil \"Pk\")" "nil \"Pk\" (car 1))" ";;;###autoload" "")
  (support-expect (compare-test-run "HEAD~1") 1 "pk.el:13: breaks: "))

(support-deftest compare-saves-tests-that-are-green-now-and-red-on-the-revision
  (compare-test-change "pk-grams 10" "pk-grams 25" ":weight bold" ":underline t")
  (support-expect (compare-test-run "--save") 0 "Saved as llm-test/changes/pk-more-shows-25-g"
                  "Saved as llm-test/changes/pk-weight-the-look-of-0-g")
  (support-expect (support-command "run") 0 "2 passed")
  (support-expect (compare-test-run "--save") 0 "is there already")
  (compare-test-edit)
  (support-expect (support-command "run" "pk-more") 1 "1 failed"))

(support-deftest compare-follows-libraries-that-have-come-moved-or-gone
  (compare-test-change "(defvar pk-grams 0)" "(require 'pk-old)")
  (support-write "pk-old.el" "(defvar pk-grams 0) (provide 'pk-old)")
  (compare-test-commit)
  (compare-test-edit "(defvar pk-grams 0)" "(require 'pk-new)")
  (delete-file "pk-old.el")
  (support-write "lisp/pk-new.el" "(defvar pk-grams 7) (provide 'pk-new)")
  (rename-file "pk.el" "lisp/")
  (support-expect (compare-test-run) 0 "lisp/pk-new.el:1: differs: pk-grams" "+ | 7 g" "1 shown"))

(support-deftest compare-that-cannot-compare-says-why-in-one-line
  (support-need-landlock 2)
  (compare-test-edit)
  (support-expect (compare-test-run) 2 "is in no git repository")
  (support-write "pk.el" "(require 'absent)")
  (compare-test-commit)
  (compare-test-edit)
  (support-expect (compare-test-run) 2 "In HEAD, the library pk does not load")
  (support-expect (compare-test-run "--" "--output=stolen") 2 "knows no commit \"--output=stolen\"")
  (should-not (file-exists-p "stolen"))
  (compare-test-commit)
  (compare-test-git "clone" "-q" "--depth" "1" (concat "file://" (expand-file-name ".")) "shallow")
  (support-expect (compare-test-run "-C" "shallow") 2 "This clone is shallow" "fetch-depth"))

(support-deftest compare-tells-a-job-s-summary-and-an-agent
  (compare-test-change "Scales" "```Balance")
  (support-expect (support-command "compare" "--actions" "30"
                                   :env `("GITHUB_ACTIONS=true"
                                          ,(concat "GITHUB_STEP_SUMMARY="
                                                   (expand-file-name "summary"))))
                  0 "1 shown")
  (should (string-match-p "1 shown[^\0]*````text\npk.el:5: differs[^\0]*\\+ | ```Balance"
                          (support-read "summary")))
  (mcp-client-with ()
    (mcp-client-expect (mcp-client-call "compare" :actions 30) "pk.el:5: differs" "1 shown")))

(support-deftest compare-lists-differences-in-a-buffer-from-which-the-inspector-opens-one
  (compare-test-change "Scales" "Balance")
  (let ((source (expand-file-name "pk.el")))
    (support-project
      (support-spec "width: 140"
                    "env: {LLM_TEST_SEED: 1, LLM_TEST_ACTIONS: 30, LLM_TEST_CONFINE: 0}")
      (support-holds '((send-keys :keys "M-x llm-test-compare RET")
                       (check :expectation "listed" :shows "1 shown" :timeout 60)
                       (send-keys :keys "C-x o M-< C-n C-n i")
                       (check :expectation "opened" :shows "2 check" :timeout 60)
                       (send-keys :keys "n")
                       (check :expectation "stepped" :shows "Balance" :timeout 60)
                       (send-keys :keys "q"))
                     :env support-unconfined
                     :init `((require 'llm-test) (find-file ,source))))))

(support-deftest compare-names-a-test-of-the-mode-line-after-its-word
  (compare-test-change "nil \"Pk\"" "nil \"Scales\"")
  (support-expect (compare-test-run "--save") 0
                  "Saved as llm-test/changes/pk-mode-the-mode-line-has-scales in"))

(provide 'compare-test)
;;; compare-test.el ends here
