;;; editor-test.el --- Working on specs and scripts in Emacs  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; The maintainer's Emacs here is itself a child of llm-test, driven by keys.

;;; Code:

(require 'llm-test-complete)
(require 'support)

(defun editor-test-package (&optional specs)
  "Write the package `pk' with a passing test in SPECS, or else in `llm-tests'."
  (let ((folder (concat "pk/" (or specs "llm-tests"))))
    (support-write "pk/lisp/pk.el" "(defun pk-hi () (interactive) (insert \"Hi\"))\n(provide 'pk)")
    (support-write (concat folder "/b.yaml") "group: b\nrequires: pk\ntests:\n  - Greet.\n")
    (support-write (concat folder "/recordings/b/greet.yaml")
                   (concat "format: 3\nsteps:\n  - run-command: pk-hi\n"
                           "  - check: it greets\n    shows: Hi\nverdict: passed\n"))))

(defun editor-test-play (file &rest steps)
  "Visit FILE, and take STEPS.  A string is keys, and a list evidence."
  (support-holds (mapcar (lambda (step)
                           (if (stringp step)
                               `(send-keys :keys ,step)
                             `(check :expectation ,(format "%S" step) :timeout 60 ,@step)))
                         steps)
                 :env support-unconfined
                 :init `((require 'llm-test) (find-file ,(expand-file-name file)))))

(support-deftest editor-registering-finds-the-package-from-any-of-its-buffers
  (editor-test-package)
  (dolist (file '("pk/lisp/pk.el" "pk/llm-tests/b.yaml"))
    (editor-test-play file "M-x llm-test-register-tests RET" '(:matches "/pk/llm-tests/$")
                      "RET M-x ert RET RET" '(:matches "Passed: +1"))))

(support-deftest editor-registering-from-lisp-finds-the-package
  (editor-test-package)
  (support-expect (support-run :env '("LLM_TEST_MODE=replay")
                               :arguments '("--eval" "(llm-test-register-tests \"pk/llm-tests\")"
                                            "-f" "ert-run-tests-batch-and-exit"))
                  0 "1 replayed"))

(support-deftest editor-a-key-runs-the-test-of-a-spec-or-a-script
  (editor-test-package "test/llm-tests")
  (dolist (file '("pk/test/llm-tests/b.yaml" "pk/test/llm-tests/recordings/b/greet.yaml"))
    (editor-test-play file "M-> C-c , r" '(:matches "Passed: +1"))))

(support-deftest editor-the-mode-stays-off-in-other-files
  (support-write "pk/.github/a.yaml" "on: push\n")
  (editor-test-play "pk/.github/a.yaml" '(:elisp "(not (featurep 'llm-test-spec-mode))")))

(defun editor-test-marks (text)
  "Return evidence that Flymake marks only TEXT, or nothing if that is nil."
  (list :elisp (format "(equal (mapcar (lambda (it) (buffer-substring (flymake-diagnostic-beg it)
                                                                      (flymake-diagnostic-end it)))
                                       (flymake-diagnostics))
                               '%S)"
                       (and text (list text)))))

(support-deftest editor-flymake-marks-a-mistake-before-it-is-saved
  (editor-test-package)
  (editor-test-play "pk/llm-tests/b.yaml"
                    "M-> w i d h t : SPC 9 0" (editor-test-marks "widht")
                    "M-x flymake-goto-prev-error RET" '(:shows "did you mean \"width\"?")
                    "C-k" (editor-test-marks nil))
  (editor-test-play "pk/llm-tests/recordings/b/greet.yaml"
                    "C-s shows RET x" (editor-test-marks "showsx")))

(defun editor-test-offers (file text)
  "Return the candidates for completion at the end of TEXT, which is in FILE."
  (with-temp-buffer
    (insert text)
    (let ((buffer-file-name (concat "/pk/llm-tests/" file)))
      (nth 2 (llm-test-complete-key)))))

(ert-deftest editor-completion-offers-what-can-stand-at-point ()
  (pcase-dolist (`(,file ,text ,offered ,withheld)
                 '(("a.yaml" "group: a\nre" "requires" "description")
                   ("a.yaml" "tests:\n  - na" "name" "group")
                   ("a.yaml" "tests:\n- name: a\n  # Note.\n\n  de" "description" "tests")
                   ("a.yaml" "tests:\n  - name: a\n    files:\n      b: c\n  - " "name" "group")
                   ("a.yaml" "tests:\n  - description: |\n      na" nil "name")
                   ("a.yaml" "files:\n  re" nil "requires")
                   ("recordings/a/b.yaml" "format: 3\nver" "verdict" "check")
                   ("recordings/a/b.yaml" "steps:\n  - paste: a\n  - sk" "skip-time" "shows")
                   ("recordings/a/b.yaml" "steps:\n  - check: a\n    rows:\n    - b\n    p"
                    "pin" "check")
                   ("recordings/a/b.yaml" "steps:\n  - resize:\n    w" "width" "window")
                   ("recordings/a/b.yaml" "steps:\n  - check: a\n    rows:\n      - s"
                    nil "sleep")))
    (ert-info (text)
      (let ((offers (editor-test-offers file text)))
        (should (or (not offered) (member offered offers)))
        (should-not (member withheld offers))))))

(support-deftest editor-completion-finishes-a-key
  (editor-test-package)
  (editor-test-play "pk/llm-tests/b.yaml" "M-> d a e C-M-i t r u e" '(:cursor_line "daemon: true")))

(support-deftest editor-the-inspector-makes-room-for-a-wide-child
  (editor-test-package)
  (support-write "pk/llm-tests/b.yaml"
                 (concat "group: b\nrequires: pk\nwidth: 100\nheight: 10\n"
                         "init: (insert (make-string 95 ?.) \"end\" 10)\ntests: [Greet.]\n"))
  (support-spec "width: 130")
  (editor-test-play "pk/llm-tests/b.yaml" "M-> C-c , i" '(:shows "0 start") '(:shows "..end")))

(provide 'editor-test)
;;; editor-test.el ends here
