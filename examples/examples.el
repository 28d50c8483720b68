;;; examples.el --- Register the example specs  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; Loading this file registers every example.  A maintainer's own test file
;; needs only the call of `llm-test-register-tests'.

;;; Code:

(require 'llm-test)

(defconst examples-directory (file-name-directory (or load-file-name buffer-file-name))
  "The folder of the examples.")

(defconst examples-debian-directory
  (if (file-equal-p invocation-directory "/usr/bin")
      "/usr/share/emacs/site-lisp/elpa"
    "/usr/share/emacs/site-lisp/elpa-src")
  "The folder of Debian's packages: compiled for its own Emacs, or else as source.")

(defun examples-debian-packages ()
  "Return the folders of Debian's builds of the packages under test."
  (mapcan (lambda (name)
            (last (file-expand-wildcards (format "%s/%s-[0-9]*" examples-debian-directory name))))
          '("magit" "magit-section" "git-commit" "with-editor" "dash" "compat"
            "vertico" "company" "which-key" "markdown-mode" "posframe")))

(defun examples-register (folder &optional init-forms)
  "Register the specs in FOLDER of the examples, with INIT-FORMS."
  (llm-test-register-tests
   (expand-file-name folder examples-directory)
   :extra-load-path (cons (expand-file-name "steep" examples-directory) (examples-debian-packages))
   :init-forms init-forms))

(mapc #'examples-register '("steep/llm-tests" "built-in" "packages" "kinds" "graphical"))

(provide 'examples)
;;; examples.el ends here
