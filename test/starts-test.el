;;; starts-test.el --- Starts that a project gives  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; Explores small packages with no spec, whose one bug shows only where the
;; package is meant to be used.

;;; Code:

(require 'support)

(defconst starts-test-major-mode
  '((defvar pk-mode-map '(keymap (f5 . pk-brew)))
    (define-derived-mode pk-mode text-mode "Pk")
    (add-to-list 'auto-mode-alist '("\\.tea\\'" . pk-mode)))
  "The forms of a package that is a major mode.")

(defconst starts-test-on-a-recipe
  '(defun pk-brew () (interactive)
          (when (save-excursion (beginning-of-line) (looking-at "@steep [0-9]"))
            (car 5)))
  "A command that fails only on a line in the package's own syntax.")

(defun starts-test-package (&rest forms)
  "Write a package of FORMS that has no spec."
  (delete-directory "llm-tests" t)
  (support-write "pk.el" (concat ";; -*- lexical-binding: t -*-\n"
                                 (mapconcat #'prin1-to-string `(,@forms (provide 'pk)) "\n"))))

(defun starts-test-explore (&rest env)
  "Explore with the entries of ENV, and otherwise with a small budget."
  (support-need-landlock 2)
  (support-run :env `(,@env "LLM_TEST_SEED=1" "LLM_TEST_ACTIONS=240")
               :arguments '("-f" "llm-test-explore")))

(defun starts-test-expect-alone (&rest texts)
  "Expect one finding with TEXTS, whose test shows it without the project's files."
  (apply #'support-expect (starts-test-explore "LLM_TEST_SAVE=1") 1 "1 new" "Saved as" texts)
  (dolist (file (directory-files-recursively "." "\\`README\\|\\.tea\\'\\|-test\\.el\\'"))
    (delete-file file))
  (support-expect (support-run :env '("LLM_TEST_MODE=replay")) 0 "1 expected failures"))

(support-deftest starts-come-from-the-files-of-the-package-s-mode
  (apply #'starts-test-package starts-test-on-a-recipe starts-test-major-mode)
  (support-write "samples/green.tea" "# Green\n@steep 3\n@steep 3\n@steep 3\n")
  (starts-test-expect-alone "(find-file \"~/green.tea\") (pk-mode), where"
                            "holds \"@steep 3\\n\"\n  Keys: <f5>\n"))

(support-deftest starts-come-from-the-texts-and-options-of-tests
  (apply #'starts-test-package '(defcustom pk-strong nil "" :type 'boolean :group 'games)
         '(defun pk-brew () (interactive) (when (and pk-strong (looking-at "@steep")) (car 5)))
         starts-test-major-mode)
  (support-write "test/pk-test.el" "(defmacro pk-test-with (text &rest body)
  `(with-temp-buffer (pk-mode) (insert ,text) ,@body))
(describe \"Brewing\" (it \"is strong\"
  (let ((pk-strong t) (fill-column 9)) (pk-test-with \"now |@steep\" (pk-brew)))))")
  (starts-test-expect-alone "(require 'pk) (setq pk-strong t) (find-file"
                            "(goto-char 5), where the file holds \"now @steep\""))

(support-deftest starts-come-from-the-readme-and-never-install
  (starts-test-package '(defvar pk-recipes nil) '(defvar pk-other nil)
                       '(defun pk--brew () (interactive) (when pk-recipes (car 5))))
  (support-write "pk-more.el" "(defun pk-more () (interactive))")
  (support-write "README.org" "Install it (with care):
#+begin_src elisp
(progn (setq pk-other (package-install 'pk)) (pk-gone) (setq pk-other (error \"No\")))
(use-package pk :ensure t
  :bind (:map text-mode-map (\"<f6>\" . pk--brew) (\"<f7>\" . absent))
  :custom (pk-other 1) (pk-recipes '(green)))
#+end_src")
  (starts-test-expect-alone
   "(require 'pk) (define-key text-mode-map (kbd \"<f6>\") #'pk--brew) \
(customize-set-variable 'pk-recipes '(green)) (find-file" "Keys: <f6>\n"))

(support-deftest starts-come-from-the-commentary
  (starts-test-package)
  (support-write "pk.el" ";;; Commentary:\n;; Try:\n;;   (setq pk-size\n;;         2)\n;;; Code:
(defvar pk-size 1)\n(defun pk () (interactive) (aref [a b] pk-size))\n(provide 'pk)")
  (starts-test-expect-alone "(setq pk-size 2)"))

(support-deftest starts-are-in-the-places-that-the-package-names
  (dolist (mode '(dired-mode grep-mode compilation-mode sh-mode))
    (starts-test-package `(defun pk () (interactive) (when (eq major-mode ',mode) (car 5))))
    (starts-test-expect-alone)))

(support-deftest starts-lead-into-prompts-and-into-writable-special-buffers
  (starts-test-package
   '(defun pk--watch () (when (/= (frame-width) 80) (car 5)))
   '(define-minor-mode pk-mode "" :global t
      (add-hook 'minibuffer-setup-hook
                (lambda () (when (= (frame-width) 80)
                             (add-hook 'post-command-hook #'pk--watch nil t))))))
  (starts-test-expect-alone "(resize the frame to ")
  (starts-test-package
   '(defun pk--changed (&rest _) (car 5))
   '(defun pk () (interactive)
           (switch-to-buffer "pk") (special-mode) (use-local-map nil) (setq buffer-read-only nil)
           (add-hook 'after-change-functions #'pk--changed nil t)))
  (starts-test-expect-alone "in pk--changed"))

(support-deftest starts-leave-out-a-broken-library-and-commands-for-another-language
  (starts-test-package '(defun pk () (interactive)))
  (support-write "pk-extra.el" "(require 'absent)")
  (support-write "pk-crystal.el" "(defvar pk-crystal-modes '(crystal-mode))
(defun pk-up () (interactive) (car 5))")
  (support-write "extensions/pk-more.el" "(defun pk-more () (interactive) (car 6))")
  (support-expect (starts-test-explore) 1 "pk-extra is left out" "extensions/pk-more.el:1: error"
                  "not pk-up" "1 new"))

(support-deftest starts-keep-the-mode-of-a-command-and-blame-no-absent-package-or-script
  (starts-test-package '(declare-function kettle-boil "ext:kettle")
                       '(defun pk-boil () (interactive) (kettle-boil))
                       '(defun pk-close () (interactive) (delete-frame))
                       '(defun pk-from-isearch () (interactive) (car 4))
                       '(defun pk-sh-run () (interactive) (add-hook 'sh-mode-hook (car 5))))
  (support-write "build.el" "(defun build () (interactive) (car 6))")
  (support-expect (starts-test-explore) 1 "(sh-mode), where" "1 new"
                  "this needs a library that is not there: Symbol"))

(support-deftest starts-of-specs-need-no-tests-and-one-that-fails-is-named
  (apply #'starts-test-package starts-test-on-a-recipe starts-test-major-mode)
  (support-write "llm-tests/start.yaml" "group: broken\ninit: (error \"No kettle\")\n---
group: recipe\nrequires: pk\nfiles: {a.tea: \"@steep 3\"}\ninit: (find-file \"~/a.tea\")\n")
  (support-expect (starts-test-explore "LLM_TEST_SAVE=1") 1 "the set-up of llm-test/recipe"
                  "llm-test/broken cannot be set up" "No kettle" "1 new")
  (support-expect (support-run :env '("LLM_TEST_MODE=replay")) 0 "Ran 1 tests"))

(provide 'starts-test)
;;; starts-test.el ends here
