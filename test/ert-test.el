;;; ert-test.el --- The private names of ERT that llm-test relies on  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; A failure here means that this Emacs has changed ERT's insides, and that
;; lisp/llm-test-ert.el must follow.

;;; Code:

(require 'llm-test-ert)
(require 'support)

(defun ert-test-private-names (file)
  "Return the private names of ERT that FILE mentions."
  (let ((text (support-read file)) (start 0) names)
    (while (string-match "\\_<ert--[a-z-]+" text start)
      (push (intern (match-string 0 text)) names)
      (setq start (match-end 0)))
    (delete-dups names)))

(defun ert-test-run-alone (&rest tests)
  "Run TESTS as a run of their own, and return its statistics."
  (ert-run-tests `(member ,@tests) #'ignore))

(ert-deftest ert-private-names-stand-in-one-file-and-exist-in-this-emacs ()
  (let* ((files (directory-files-recursively support-lisp "\\`[^.].*\\.el\\'"))
         (users (seq-filter #'ert-test-private-names files))
         (exists (lambda (name)
                   (or (boundp name) (fboundp name)
                       (get (ert-test-name (ert-running-test)) name)))))
    (should (equal (mapcar #'file-name-nondirectory users) '("llm-test-ert.el")))
    (ert-info ("These names are gone from ERT; mend lisp/llm-test-ert.el")
      (should (equal (seq-remove exists (ert-test-private-names (car users))) nil)))))

(ert-deftest ert-tells-which-tests-come-next-and-when-its-run-has-ended ()
  (let* (following ert-run ended-inside
         (look (lambda ()
                 (setq following (llm-test--ert-tests-from (ert-running-test))
                       ert-run (llm-test--ert-run)
                       ended-inside (llm-test--ert-run-ended-p ert-run))))
         (tests (list (make-ert-test :name 'a :body #'ignore)
                      (make-ert-test :name 'b :body look)
                      (make-ert-test :name 'c :body #'ignore))))
    ;; Inside a nested run, `ert-running-test' would be the outermost test.
    (cl-letf (((symbol-function 'ert-running-test) (lambda () (cadr tests))))
      (apply #'ert-test-run-alone tests))
    (should (equal (mapcar #'ert-test-name following) '(b c)))
    (should (and (not ended-inside) (llm-test--ert-run-ended-p ert-run)))))

(ert-deftest ert-keeps-the-explanation-of-a-failure-and-no-backtrace-of-its-own ()
  (let* ((fail (lambda () (llm-test--ert-explaining 'a "Because" (lambda () (ert-fail "No")))))
         (result (ert-run-test (make-ert-test :body fail))))
    (should (equal (ert-test-failed-infos result) '(("" . "Because"))))
    (should (equal (mapcar #'backtrace-frame-fun (ert-test-failed-backtrace result))
                   '(llm-test--body)))))

(support-deftest ert-finds-a-test-in-its-spec
  (let ((name (make-symbol "a"))
        (load-history load-history)
        (find-function-regexp-alist (copy-alist find-function-regexp-alist)))
    (llm-test--ert-define (make-ert-test :name name :body #'ignore))
    (llm-test--ert-note-file (expand-file-name "llm-tests/a.yaml") (list name))
    (llm-test--ert-find-definitions-with (lambda (_) 3))
    (should (ert-test-boundp name))
    (save-window-excursion
      (ert-find-test-other-window name)
      (should (equal (list (buffer-name) (line-number-at-pos)) '("a.yaml" 3)))
      (kill-buffer))))

(provide 'ert-test)
;;; ert-test.el ends here
