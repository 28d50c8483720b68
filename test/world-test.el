;;; world-test.el --- The world that a spec gives its child  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; Clock, files, size, variables, autoloads and a second start.

;;; Code:

(require 'support)

(defun world-test-values (forms &rest options)
  "Return the values of FORMS in the child.  OPTIONS are those of `support-run'."
  (mapcar #'read (apply #'support-play
                        (mapcar (lambda (form)
                                  (if (eq form 'restart)
                                      '(restart-emacs)
                                    `(eval-elisp :code ,(prin1-to-string form))))
                                forms)
                        options)))

(support-deftest world-clock-starts-at-now-in-the-childs-zone
  (let ((shared-memory (file-expand-wildcards "/dev/shm/*faketime*")))
    (support-spec "now: 2031-03-04 09:00" "env: {TZ: XXX+9}")
    (should (equal (world-test-values '((format-time-string "%F %H")
                                        (shell-command-to-string "date '+%F %H'"))
                                      :env '("TZ=XXX-14"))
                   '("2031-03-04 09" "2031-03-04 09\n")))
    (should-not (seq-difference (file-expand-wildcards "/dev/shm/*faketime*") shared-memory))))

(support-deftest world-timers-run-under-a-clock-in-the-past
  (support-spec "now: 1999-12-31")
  (should (equal (support-statuses
                  (support-play '((eval-elisp :code "(run-at-time 0.3 nil #'insert \"RANG\") t")
                                  (check :expectation "rang" :shows "RANG" :timeout 60))))
                 '("t" "HOLDS"))))

(support-deftest world-fixtures-ignore-the-umask-and-the-zone
  (support-spec "files: {a/b.txt: one, run: '#!/bin/sh', empty/: }")
  (should (equal (with-file-modes #o700
                   (world-test-values
                    '((mapcar (lambda (file)
                                (let ((attributes (file-attributes file)))
                                  (format-time-string
                                   (concat (file-attribute-modes attributes) " %F %R")
                                   (file-attribute-modification-time attributes))))
                              '("a/b.txt" "run" "empty"))
                      (default-file-modes))
                    :env '("TZ=XXX-14")))
                 '(("-rw-r--r-- 2020-01-15 12:00" "-rwxr-xr-x 2020-01-15 12:00"
                    "drwxr-xr-x 2020-01-15 12:00")
                   #o755))))

(support-deftest world-copy-is-the-childs-own-and-no-part-of-the-script
  (support-write "llm-tests/shop/list.txt" "eggs")
  (support-write "outside.txt" "mine")
  (make-symbolic-link (expand-file-name "outside.txt") "llm-tests/shop/link")
  (support-spec "copy: {here: shop}")
  (should (equal (world-test-values '((progn (write-region "x" nil "here/link")
                                             (shell-command-to-string "cat here/*")))
                                    :env '("LLM_TEST_MODE=record"))
                 '("xeggs")))
  (should (equal (support-read "outside.txt") "mine"))
  (support-expect (support-run :env '("LLM_TEST_MODE=replay")) 0 "1 replayed")
  (support-write "llm-tests/shop/list.txt" "ham")
  (support-expect (support-run :env '("LLM_TEST_MODE=replay")) 0 "1 replayed"))

(support-deftest world-size-and-variables-come-from-the-spec
  (support-spec "width: 50" "height: 20" "env: {TEA: 'a $b `c`', LANG: C.utf8, PATH: /absent}")
  (should (equal (world-test-values '((list (frame-total-cols) (frame-total-lines))
                                      (mapcar #'getenv '("TEA" "LANG" "LC_ALL" "PATH")))
                                    :env '("LC_ALL=C.UTF-8"))
                 '((50 20) ("a $b `c`" "C.utf8" nil "/absent")))))

(support-deftest world-older-emacs-skips-the-test
  (support-spec "min-emacs: 100")
  (support-expect (support-run) 0 (format "it needs Emacs 100, and this is %s" emacs-version))
  (support-spec (format "min-emacs: %d" emacs-major-version))
  (support-expect (support-run :script (list support-proven)) 0 "1 live"))

(support-deftest world-autoloads-are-loaded-in-place-of-the-library
  (support-write "pk.el" ";;;###autoload\n(defun pk-go () (interactive) 7)\n(defun pk-other ())
;;;###autoload\n(defvar pk-folder (file-name-directory load-file-name))\n(provide 'pk)")
  (support-spec "autoloads: pk")
  (should (equal (world-test-values '((list (featurep 'pk) (fboundp 'pk-other) (commandp 'pk-go))
                                      pk-folder (pk-go))
                                    :keywords '(:load-path "."))
                 `((nil nil t) ,default-directory 7)))
  (should-not (directory-files "." nil "autoloads")))

(support-deftest world-activated-packages-bring-their-autoloads
  (support-write "elpa/tiny/tiny-autoloads.el" "(defvar tiny-loaded t)")
  (support-write "elpa/idle/idle-autoloads.el" "(defvar idle-loaded t)")
  (should (equal (world-test-values '((mapcar #'boundp '(tiny-loaded idle-loaded)))
                                    :lisp '((setq package-activated-list '(tiny))
                                            (push (expand-file-name "elpa/tiny") load-path)
                                            (push (expand-file-name "elpa/idle") load-path)))
                 '((t nil)))))

(support-deftest world-restart-runs-the-hooks-and-the-set-up-but-keeps-the-files
  (support-spec "files: {a.txt: one}"
                "init: (add-hook 'kill-emacs-hook"
                "        (lambda () (append-to-file \" two\" nil \"a.txt\")))")
  (should (equal (world-test-values '((setq before t) restart restart
                                      (list (boundp 'before)
                                            (shell-command-to-string "cat a.txt"))))
                 '(t Restarted. Restarted. (nil "one two two")))))

(support-deftest world-error-in-a-kill-hook-counts
  (let ((result (car (support-play '((restart-emacs))
                                   :init '((add-hook 'kill-emacs-hook (lambda () (car 1))))))))
    (should (string-prefix-p "kill-emacs-hook: Wrong type" (support-field result 'errors 0)))))

(support-deftest world-failed-replay-names-another-zone-and-locale
  (let ((script `(((check :expectation "zone" :elisp "(zerop (car (current-time-zone)))" :timeout 0)
                   ,@support-pass))))
    (support-expect (support-run :script script :env '("LLM_TEST_MODE=record" "TZ=UTC")) 0)
    (support-expect (support-run :env '("LLM_TEST_MODE=replay" "TZ=XXX-14" "LANG=C.utf8")) 1
                    "time zone UTC +0000, and ran with XXX +1400"
                    "locale C.UTF-8, and ran with C.utf8")))

(support-deftest world-advice-on-a-primitive-reaches-native-callers-without-compiling
  (unless (and (fboundp 'subr-native-elisp-p) (subr-native-elisp-p (symbol-function 'newline)))
    (ert-skip "This Emacs has no native code"))
  (should (equal (mapcar #'read (support-play
                                 '((eval-elisp :code "(progn (copy-to-buffer \"b\" 1 1) erased)")
                                   (eval-elisp :code "(directory-files-recursively \".\" \"n$\")"))
                                 :init '((defvar erased nil)
                                         (advice-add 'erase-buffer :before
                                                     (lambda () (setq erased t))))))
                 '(t nil))))

(defun world-test-two-copies (folder)
  "Write a package of two libraries into FOLDER, and an older copy into `.old'."
  (dolist (place (list folder ".old/"))
    (support-write (concat place "pk.el") "(autoload 'pk-word \"pk-util\") (provide 'pk)")
    (support-write (concat place "pk-util.el")
                   (format "(defun pk-word () %S) (provide 'pk-util)" place))))

(support-deftest world-every-library-of-the-project-beats-an-installed-copy
  (dolist (folder '("./" "lisp/" "src/" "extensions/"))
    (support-project
      (world-test-two-copies folder)
      (support-spec "requires: pk")
      (should (equal (read (car (support-play
                                 '((eval-elisp :code "(pk-word)"))
                                 :keywords '(:extra-load-path (".old"))
                                 :init `((add-to-list 'load-path ,(expand-file-name ".old"))))))
                     folder)))))

(support-deftest world-another-copy-that-is-loaded-in-mid-test-is-an-error
  (world-test-two-copies "lisp/")
  (support-expect (support-run :script `((eval-elisp :code ,(format "(load %S)" (expand-file-name
                                                                                  ".old/pk-util")))
                                         ,support-proven)
                               :keywords '(:extra-load-path (".old")))
                  1 ".old/pk-util.el was loaded in place of the project's"))

(support-deftest world-a-preloaded-library-is-taken-from-the-project
  (support-write "eldoc.el" "(defvar pk-own t) (provide 'eldoc)")
  (support-spec "requires: eldoc")
  (support-holds '((check :expectation "own" :elisp "(boundp 'pk-own)"))))

(provide 'world-test)
;;; world-test.el ends here
