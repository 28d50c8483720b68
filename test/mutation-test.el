;;; mutation-test.el --- What the tests would let through  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; Records a test of a small package, and mutates that package.

;;; Code:

(require 'mcp-client)

(defconst mutation-test-page '("(insert \"Title\\n\")" "(insert \"Footer\")")
  "The forms of a command whose second line no check looks at.")

(defun mutation-test-package (forms &rest others)
  "Write pk.el with a command of FORMS, from line 4 on, and with the lines OTHERS."
  (support-write "pk.el" (string-join `(";; -*- lexical-binding: t -*-"
                                        "(defun pk-show ()\n  (interactive) (pk-page)"
                                        ,@forms ")" "(defun pk-page () (switch-to-buffer \"p\"))"
                                        ,@others "(provide 'pk)\n")
                                      "\n")))

(defun mutation-test-record (&rest evidence)
  "Record a test that runs the command, and checks for its title and for EVIDENCE."
  (support-expect
   (support-run :script `((run-command :command "pk-show")
                          (check :expectation "page" :shows "\nTitle\n")
                          ,@(and evidence `((check :expectation "more" ,@evidence)))
                          ,support-pass)
                :env '("LLM_TEST_MODE=record") :arguments '("-f" "ert-run-tests-batch-and-exit"))
   0 "Recorded"))

(defun mutation-test-prepare (forms &rest others)
  "Write the package of FORMS and OTHERS, and record its test."
  (support-spec "requires: [pk]")
  (apply #'mutation-test-package forms others)
  (mutation-test-record))

(defun mutation-test-run (&rest env)
  "Mutate with the entries of ENV, and with a report in the folder out."
  (support-run :env (cons "LLM_TEST_REPORT_DIR=out" env) :arguments '("-f" "llm-test-mutate")))

(defun mutation-test-classes (line)
  "Return the replacement and the class of each mutant on LINE, from the report."
  (let-alist (json-read-file "out/mutation.json")
    (cl-loop for mutant across (alist-get 'mutants (alist-get 'pk.el .files))
             when (let-alist mutant (= .location.start.line line))
             collect (let-alist mutant
                       (list .replacement (car (split-string .statusReason ":")))))))

(support-deftest mutation-loads-a-package-whose-variables-have-no-prefix
  (mutation-test-prepare mutation-test-page "(defvar file nil) (defvar source nil)")
  (support-expect (mutation-test-run) 1 "\npk.el:5:1: unchecked: drop a form\n"))

(support-deftest mutation-gives-each-class-and-writes-to-no-source
  (mutation-test-prepare (append mutation-test-page '("(setq-local pk-idle 1)"))
                         "(defun pk-unused () (ding))")
  (let* ((contents (lambda ()
                     (mapcar #'support-read
                             (directory-files-recursively "." "\\.yaml\\|\\.screens\\|pk\\.el"))))
         (before (funcall contents))
         (output (support-expect (mutation-test-run) 1 "\npk.el:5:1: unchecked: drop a form\n"
                                 "llm-test/a/1 stays green" "after step 1" "- | Footer")))
    (should (string-match-p "^pk.el:9:1: unreached: 1 of 1 in pk-unused" output))
    (should (string-match-p "^FN:2,pk-show\nFNDA:1,pk-show\n\\(?:.*\n\\)*FNF:3\nFNH:2$"
                            (support-read "out/lcov.info")))
    (should (string-suffix-p "\nmutants: 2 caught, 5 unchecked, 2 unseen, 1 unreached\n" output))
    (should (equal (mapcar #'mutation-test-classes '(4 6 9))
                   '((("nil" "caught") ("\"XTitle\\n\"" "caught"))
                     (("nil" "unseen") ("2" "unseen"))
                     (("nil" "unreached")))))
    (should (string-match-p "^SF:pk.el\n\\(.*\n\\)*DA:5,1\n" (support-read "out/lcov.info")))
    (should (string-search "Footer" (support-read "out/index.html")))
    (should (equal (funcall contents) before))))

(support-deftest mutation-constant-that-is-never-returned-is-unreached
  (mutation-test-prepare `(,@mutation-test-page "(pcase 1 (2 \"clause\")) (when nil \"body\")")
                         "(defun pk-unused () \"Doc.\" \"value\")")
  (mutation-test-run)
  (dolist (mutant '((6 . "\"Xclause\"") (6 . "\"Xbody\"") (9 . "\"Xvalue\"")))
    (should (equal (cadr (assoc (cdr mutant) (mutation-test-classes (car mutant)))) "unreached"))))

(support-deftest mutation-suggests-checks-that-catch
  (mutation-test-prepare '("(insert \"Title\\n\")"
                           "(insert (propertize \"Footer\" 'face 'bold-italic))"))
  (support-expect (mutation-test-run) 1)
  (let* ((file (car (support-scripts)))
         (lines (split-string (support-read file) "\n")))
    (let-alist (json-read-file "out/mutation.json")
      (seq-doseq (mutant (alist-get 'mutants (alist-get 'pk.el .files)))
        (let-alist mutant
          (when (= .location.start.line 5)
            (should (string-match (concat "add these lines before " file ":\\([0-9]+\\)\n")
                                  .statusReason))
            (let ((above (1- (string-to-number (match-string 1 .statusReason))))
                  (added (substring .statusReason (match-end 0))))
              (support-write file (string-join `(,@(seq-take lines above) ,added
                                                 ,@(nthcdr above lines))
                                               "\n")))
            (mutation-test-run)
            (should (member (list .replacement "caught") (mutation-test-classes 5)))))))))

(support-deftest mutation-suggests-no-check-of-what-an-expected-failure-shows
  (support-spec "requires: [pk]" "expected-failure: true")
  (mutation-test-package mutation-test-page)
  (support-expect
   (support-run :script '((run-command :command "pk-show")
                          (check :expectation "mended" :shows "Header" :timeout 0)
                          (fail-test :reason "No header."))
                :env '("LLM_TEST_MODE=record") :arguments '("-f" "ert-run-tests-batch-and-exit"))
   0 "Recorded")
  (should-not (string-search "To catch it" (support-expect (mutation-test-run) 1 "pin its bug"))))

(support-deftest mutation-text-that-varies-is-no-change
  (mutation-test-prepare '("(insert \"Title\\n\")"
                           "(insert (format \"Run %s\" (emacs-pid)))"
                           "(setq-local pk-idle t)"))
  (mutation-test-run)
  (should (equal (mapcar #'cadr (mapcan #'mutation-test-classes '(5 6)))
                 '("unchecked" "unchecked" "unseen" "unseen"))))

(support-deftest mutation-waits-for-a-mutant-that-is-only-slower
  (support-spec "requires: [pk]")
  (mutation-test-package '("(run-at-time" "0.1" "nil #'insert (symbol-name 'Title))"))
  (mutation-test-record :shows "Title" :timeout 30)
  (mutation-test-run "LLM_TEST_CHECK_TIMEOUT=20")
  (should (equal (mapcan #'mutation-test-classes '(4 5)) '(("nil" "caught") ("1.1" "unseen")))))

(support-deftest mutation-that-does-not-load-is-left-out-of-the-sample
  (mutation-test-prepare mutation-test-page "(unless (featurep 'emacs) (pk-missing))")
  (support-expect (mutation-test-run) 1 "1 more did not load")
  (should (member '("(not (featurep 'emacs))" "left out") (mutation-test-classes 8))))

(support-deftest mutation-ends-mutants-that-loop-or-allocate
  (mutation-test-prepare '("(insert \"Title\")"
                           "(let ((going t) kept) (while going (push (make-vector 9999 nil) kept)"
                           "(setq going nil)"
                           ")) (while (progn (insert) (bolp))"
                           "(ignore))"))
  (mutation-test-run)
  (should (equal (mutation-test-classes 6) '(("nil" "caught"))))
  (should (string-search "\"Timeout\"" (support-read "out/mutation.json"))))

(support-deftest mutation-caps-memory
  (mutation-test-prepare '("(insert \"Title\")" "(when (bolp) (make-string 1500000000 ?x))"))
  (mutation-test-run)
  (should (string-search "Memory exhausted" (support-read "out/mutation.json"))))

(support-deftest mutation-is-confined-or-says-so-first
  (support-need-landlock 2)
  (support-write "home/decoy" "")
  (mutation-test-prepare
   (list "(insert \"Title\")"
         (format "(when (bolp) (delete-file %S))" (expand-file-name "home/decoy"))))
  (should-not (string-search "unconfined" (cadr (mutation-test-run))))
  (should (file-exists-p "home/decoy"))
  (should (string-prefix-p "llm-test: Mutants are wrong code"
                           (cadr (mutation-test-run "LLM_TEST_CONFINE=0"))))
  (should-not (file-exists-p "home/decoy")))

(support-deftest mutation-takes-the-place-of-compiled-and-autoloaded-code
  (support-spec "init: (autoload 'pk-show \"pk\" nil t)")
  (mutation-test-package mutation-test-page)
  (should (eq 0 (call-process support-emacs nil nil nil "-Q" "--batch" "-f" "batch-byte-compile"
                              "pk.el")))
  (mutation-test-record)
  (support-expect (mutation-test-run) 1 "pk.el:5:1: unchecked"))

(support-deftest mutation-reaches-what-compiled-code-has-inlined
  (support-spec "requires: [pk]")
  (support-write "pk-text.el" ";; -*- lexical-binding: t -*-
(defsubst pk-title () (concat \"Title\" nil))\n(provide 'pk-text)")
  (support-write "pk.el" ";; -*- lexical-binding: t -*-
(eval-when-compile (require 'pk-text))
(defun pk-show () (interactive) (switch-to-buffer \"p\") (insert (pk-title)))\n(provide 'pk)")
  (should (eq 0 (call-process support-emacs nil nil nil "-Q" "--batch" "-L" "."
                              "-f" "batch-byte-compile" "pk-text.el" "pk.el")))
  (mutation-test-record)
  (support-expect (mutation-test-run "LLM_TEST_MUTATE=pk-text.el")
                  0 "2 caught, 0 unchecked, 0 unseen, 0 unreached"))

(support-deftest mutation-refuses-a-library-that-it-cannot-stand-in-for
  (support-spec "init: (let (file-name-handler-alist) (require 'pk))")
  (mutation-test-package mutation-test-page)
  (mutation-test-record)
  (support-expect (mutation-test-run) 2 "by which mutants are loaded"))

(support-deftest mutation-samples-repeat-and-stay-apart
  (mutation-test-prepare mutation-test-page)
  (let ((tried (lambda (&rest env)
                 (apply #'mutation-test-run "LLM_TEST_MUTANTS=3" env)
                 (cl-loop for mutant in (mapcan #'mutation-test-classes '(3 4 5 7))
                          for index from 0
                          unless (equal (cadr mutant) "not tried") collect index))))
    (should (= (length (funcall tried)) 3))
    (should (equal (funcall tried) (funcall tried)))
    (should (= (length (cl-union (funcall tried) (funcall tried "LLM_TEST_SAMPLE=2"))) 6))))

(support-deftest mutation-that-judges-nothing-says-why-and-has-status-2
  (mutation-test-prepare mutation-test-page)
  (support-write "other.el" "(defun other () (ding))")
  (support-expect (mutation-test-run "LLM_TEST_SAMPLE=2") 2 "samples before number 2 take all")
  (support-expect (mutation-test-run "LLM_TEST_MUTATE=other.el") 2 "no test reaches any")
  (mcp-client-with ()
    (mcp-client-expect (mcp-client-call "mutate" :mutants 0) "ERROR" "size of the sample is 0")))

(support-deftest mutation-stops-when-the-machine-and-no-mutant-fails-a-child
  (mutation-test-prepare mutation-test-page)
  ;; Emacs starts five times before the first mutant, and then no more.
  (support-write "emacs" (format "#!/bin/sh
echo >>'%s'; [ $(wc -l <'%1$s') -le 5 ] && exec '%s' \"$@\"; echo No space left >&2"
                                 (expand-file-name "starts") support-emacs))
  (set-file-modes "emacs" #o755)
  (support-expect
   (support-run :env support-unconfined
                :arguments `("--eval" ,(format "(setq llm-test-emacs-executable %S)"
                                               (expand-file-name "emacs"))
                             "-f" "llm-test-mutate"))
   2 "gone red without any mutant" "No space left"))

(support-deftest mutation-since-takes-changed-lines-only
  (mutation-test-prepare '("(insert \"Title\\n\")"))
  (let ((process-environment (support-environment nil)))
    (dolist (command '(("init") ("add" "pk.el")
                       ("-c" "user.name=a" "-c" "user.email=a@b.example" "commit" "-m" "One")))
      (should (eq 0 (apply #'call-process "git" nil nil nil command)))))
  (support-expect (mutation-test-run "LLM_TEST_SINCE=HEAD") 0 "no line with code has changed")
  (mutation-test-package mutation-test-page)
  (support-expect (mutation-test-run "LLM_TEST_SINCE=HEAD") 1 "0 caught, 2 unchecked, 0 unseen")
  (support-expect (mutation-test-run "LLM_TEST_SINCE=--help") 2 "cannot be used as a revision"))

(support-deftest mutation-is-refused-for-a-red-suite-or-a-bad-setting
  (mutation-test-prepare mutation-test-page)
  (support-expect (mutation-test-run "LLM_TEST_MUTANTS=some") 2 "LLM_TEST_MUTANTS is \"some\"")
  (support-expect (mutation-test-run "LLM_TEST_MUTATE=pk.el, no.el") 2 "no.el cannot be mutated")
  (support-write "out/mutation.json" "old")
  (mutation-test-package nil)
  (support-expect (mutation-test-run) 2 "llm-test/a/1 failed" "red to begin with"
                  " -f llm-test-accept\n")
  (should-not (file-exists-p "out/mutation.json")))

(support-deftest mutation-is-a-tool-of-mcp
  (mutation-test-prepare mutation-test-page)
  (mcp-client-with ()
    (mcp-client-expect (mcp-client-call "mutate" :files ["pk.el"]) "pk.el:5:1: unchecked")
    (mcp-client-expect (mcp-client-call "mutate" :files ["no.el"]) "ERROR: no.el cannot be")))

(defun mutation-test-interactively (&rest steps)
  "Run STEPS, whose checks must hold, in an Emacs that visits the package."
  (let ((source (expand-file-name "pk.el")))
    (support-project
      (let ((results (support-play steps :env support-unconfined
                                   :init `((require 'llm-test) (find-file ,source)))))
        (should-not (cl-intersection '("FAILS" "ERROR") (support-statuses results)
                                     :test #'equal))))))

(support-deftest mutation-command-gives-a-buffer-that-jumps-to-each-place
  (support-need-landlock 2)
  (mutation-test-prepare mutation-test-page)
  (mutation-test-interactively
   '(run-command :command "llm-test-mutate")
   '(check :expectation "ended" :shows "mutants: 2 caught" :timeout 60)
   '(send-keys :keys "M-g n M-g n M-g n")
   '(check :expectation "jumped" :cursor_line "(insert \"Footer\")"
           :elisp "(equal (list (buffer-name) (current-column)) '(\"pk.el\" 8))")))

(support-deftest mutation-command-stops-at-a-quit
  (support-need-landlock 2)
  (mutation-test-prepare (append mutation-test-page (make-list 30 "(while (bolp) (ignore))")))
  (mutation-test-interactively
   `(eval-elisp :code ,(prin1-to-string
                        '(advice-add 'llm-test--show-listing :after
                                     (lambda (_title _findings text)
                                       (when (string-search "mutants tried" text)
                                         (signal-process (emacs-pid) 'INT))))))
   '(run-command :command "llm-test-mutate")
   '(check :expectation "stopped" :shows "llm-test: stopped, with" :timeout 60)))

(provide 'mutation-test)
;;; mutation-test.el ends here
