;;; settings-test.el --- Registration and settings  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; What a maintainer's Lisp and environment do.

;;; Code:

(require 'llm-test)
(require 'support)

(support-deftest settings-specs-load-as-structs
  (support-spec "expected-failure: yes")
  (should (equal (llm-test-load-directory "llm-tests")
                 (list (make-llm-test-group
                        :name "a" :setup ""
                        :tests (list (make-llm-test-spec :description "Do as the script says."
                                                         :expected-failure t)))))))

(ert-deftest settings-unbalanced-lisp-is-found-by-the-reader ()
  (should-not (llm-test--imbalance "(a ?( ?\\) ?\\C-[ ?\\\" \"(\\\"\" b? [c]) ; ("))
  (should (string-search "(setq a (list 1)" (llm-test--imbalance "(a)\n(setq a (list 1)")))
  (should (string-search "never closed" (llm-test--imbalance "(message \"a)")))
  (should (string-search "line 2 closes no" (llm-test--imbalance "(a\n))")))
  (should (string-search "line 1 closes no" (llm-test--imbalance "(a]")))
  (dolist (opener '(?\( ?'))
    (should-not (llm-test--imbalance (make-string 1000000 opener)))))

(support-deftest settings-unbalanced-init-stops-registration
  (support-spec "init: (a))")
  (should (string-search "a.yaml:4:11: the Lisp in `init` is unbalanced"
                         (cadr (should-error (llm-test-load-directory "llm-tests"))))))

(ert-deftest settings-snapshots-can-be-diffed-from-lisp ()
  (should (equal (llm-test-snapshot-diff "{\"message\": \"a\", \"x\": 1}"
                                         "{\"message\": \"é\", \"x\": 1}")
                 "{\"message\":\"é\"}"))
  (should-error (llm-test-snapshot-diff "{}" "[") :type 'user-error))

(support-deftest settings-registering-again-replaces-the-tests
  (support-numbered 2)
  (let ((spec "group: a\ntags: slow\ntests: [{description: A., name: B c, skip: Later}]"))
    (support-expect
     (support-run :lisp `((llm-test-register-tests "llm-tests")
                          (write-region ,spec nil "llm-tests/a.yaml"))
                  :arguments '("-l" "./register.el"
                               "--eval" "(ert-run-tests-batch-and-exit '(tag llm-test))"))
     0 "Ran 1 tests" "llm-test/a/b-c" "Skipped: Later")))

(support-deftest settings-bad-spec-stops-the-run-and-shows-no-key
  (support-spec "nmae: x")
  (let ((output (support-expect
                 (support-run :keywords '(:provider (:api openai :model "m" :key "sk-in-lisp-123")))
                 255 "llm-tests/a.yaml:4:5: unknown key \"nmae\"; did you mean \"name\"?")))
    (should-not (string-search "sk-in-lisp" output))))

(support-deftest settings-escape-in-a-specs-name-is-spelled-out
  (copy-file "llm-tests/a.yaml" "llm-tests/\e[31m.yaml")
  (make-directory "other")
  (copy-file "llm-tests/a.yaml" "other/\e[32m.yaml")
  (should-not (string-search "\e" (support-expect (support-run) 255 "\\u{1b}[31m.yaml")))
  (delete-file "llm-tests/\e[31m.yaml")
  (should-not (string-search
               "\e" (support-expect (support-run :lisp '((llm-test-register-tests "other")))
                                    255 "\\u{1b}[32m.yaml"))))

(support-deftest settings-plain-command-line-finds-specs-and-package
  (support-write "lisp/greet.el" "(provide 'greet)")
  (support-spec "requires: greet")
  (let ((plain '("-f" "ert-run-tests-batch-and-exit")))
    (support-expect (support-run :script (list support-proven) :arguments plain) 0 "Ran 1 tests")
    (support-expect (support-run :arguments plain :env '("LLM_TEST_SPECS=absent")) 2 "absent")))

(support-deftest settings-variable-beats-the-environment-even-at-its-default
  (support-expect (support-run :script (list support-proven)
                               :env '("LLM_TEST_MODE=replay" "LLM_TEST_JOBS=x")
                               :lisp '((setq llm-test-mode 'auto llm-test-jobs 4)))
                  0 "Recorded")
  (support-expect (support-run :env '("LLM_TEST_MODE=record")
                               :lisp '((let ((llm-test-mode 'auto)) llm-test-mode)))
                  1 "LLM_TEST_MODEL"))

(support-deftest settings-bad-value-is-named
  (dolist (entry '("LLM_TEST_MODE=fast" "LLM_TEST_JOBS=0" "LLM_TEST_SHARD=3/2"
                   "LLM_TEST_MODEL=opnai/x" "LLM_TEST_BASE_URL=localhost"
                   "LLM_TEST_PROVIDER_ELISP=(car"))
    (support-expect (support-run :script (list support-proven) :env (list entry))
                    1 (car (split-string entry "=")))
    (should-not support-requests))
  (support-expect (support-run :lisp '((setq llm-test-frame-width 100000)))
                  1 "llm-test-frame-width is 100000"))

(support-deftest settings-child-gets-its-own-home-and-only-named-variables
  (support-spec "files: {notes/a.txt: fixture}" "init: (find-file \"~/notes/a.txt\")")
  (let* ((code "(cons (buffer-substring-no-properties 1 8)
                      (mapcar #'getenv '(\"A\" \"B\" \"C\" \"D\" \"LLM_TEST_API_KEY\")))")
         (results (support-play `((eval-elisp :code ,code))
                                :keywords '(:env ("A" "B=given"))
                                :env '("A=1" "C=3" "D=4" "LLM_TEST_ENV=C"))))
    (should (equal (read (car results)) '("fixture" "1" "given" "3" nil nil)))))

(support-deftest settings-key-is-shown-nowhere
  (let* ((code "(let ((key (getenv \"LLM_TEST_API_KEY\"))) (insert (make-string 70 ?x) key) key)")
         (rejection (format "{\"error\": \"Bad %s\"}" support-key))
         (output (support-expect
                  (support-run :script `((eval-elisp :code ,code) (401 . ,rejection))
                               :keywords '(:env ("LLM_TEST_API_KEY"))
                               :env '("LLM_TEST_DEBUG=file" "LLM_TEST_REPORT_DIR=out"))
                  1 "HTTP 401"))
         (files (directory-files-recursively "." "\\.\\(log\\|html\\|xml\\|json\\)\\'")))
    (dolist (extension '("log" "html" "xml" "json"))
      (should (member extension (mapcar #'file-name-extension files))))
    (dolist (text `(,output ,(cdar support-requests) ,@(mapcar #'support-read files)))
      (should-not (string-search (substring support-key -12) text)))))

(support-deftest settings-red-test-is-told-of-a-variable-that-its-child-lacks
  (let ((run (lambda (&rest env)
               (support-run :script (list support-proven) :env (cons "WORD=a" env)
                            :init '((insert (getenv "WORD")))))))
    (support-expect (funcall run) 1 "Its set-up reads WORD, which the child does not inherit")
    (support-expect (funcall run "LLM_TEST_ENV=WORD") 0)))

(support-deftest settings-only-takes-a-short-name-or-is-one-usage-error
  (support-write "llm-tests/a.yaml"
                 "group: a\ntests:\n  - One.\n  - {name: pick, description: Two., skip: WANTED}\n")
  (support-write "llm-tests/b.yaml" "group: b\ntests: [Three.]\n")
  (let ((run (lambda (name) (support-run :env (list (concat "LLM_TEST_ONLY=" name))))))
    (dolist (name '("pick" "a/pick" "llm-test/a/pick"))
      (support-expect (funcall run name) 0 "Skipped: WANTED" "3 skipped"))
    (support-expect (funcall run "1") 2 "several tests: llm-test/a/1, llm-test/b/1")
    (should-not (string-search "FAILED" (support-expect (funcall run "a/pik") 2
                                                        "the nearest is llm-test/a/pick")))))

;;;; The manual

(defun settings-test-row (setting)
  "Return the row of the manual for SETTING, an element of `llm-test--settings'."
  (pcase-let* ((`(,name . ,plist) setting)
               (code (lambda (text) (and text (format "`%s`" text))))
               (default (eval (plist-get plist :default) t))
               (cells `(,(funcall code (and (symbolp name) name))
                        ,(funcall code (plist-get plist :environment))
                        ,(cond ((plist-get plist :shown))
                               ((numberp default) (number-to-string default))
                               ((eq default t) "on")
                               ((eq (car-safe (plist-get plist :kind)) 'choice)
                                (or (funcall code default) "off"))
                               (t (funcall code default)))
                        ,(string-join (split-string (plist-get plist :meaning)) " "))))
    (concat "|" (mapconcat (lambda (cell) (if cell (format " %s |" cell) " |")) cells "") "\n")))

(ert-deftest settings-manual-has-the-rows-of-the-table ()
  (let* ((file (expand-file-name "docs/reference/command.md" support-root))
         (text (support-read file))
         (wanted (replace-regexp-in-string
                  "Environment | Default | Meaning |\n|[-|]*\n\\(\\(?:|.*\n\\)+\\)"
                  (mapconcat #'settings-test-row llm-test--settings "") text t t 1)))
    (when (getenv "WRITE_SCHEMAS")
      (support-write file wanted))
    (should (string-search (settings-test-row (car llm-test--settings)) wanted))
    (should (equal (support-read file) wanted))))

(ert-deftest settings-each-variable-but-the-key-is-an-option ()
  (should (equal (cl-loop for (_ . plist) in llm-test--settings
                          when (and (plist-get plist :environment) (not (plist-get plist :topic)))
                          collect (plist-get plist :environment))
                 '("LLM_TEST_API_KEY"))))

(provide 'settings-test)
;;; settings-test.el ends here
