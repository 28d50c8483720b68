;;; needs.el --- Print what a project's specs need of the machine  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; The action loads this.  It prints the line `clock' if a test has `now', and
;; `display' if one is graphical.

;;; Code:

(require 'llm-test)

(llm-test--register-by-default)

(pcase-dolist (`(,fact . ,need) '((:now . "clock") (:is-graphical . "display")))
  (when (seq-some (lambda (name)
                    (plist-get (llm-test--entry-facts (get name 'llm-test--entry)) fact))
                  (seq-mapcat #'cddr llm-test--registered))
    (princ (concat need "\n"))))

;;; needs.el ends here
