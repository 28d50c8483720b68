;;; llm-test-probe-usage.el --- How a package says it is used  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; Runs in a child that has loaded the package, and only studies it.  Tells the
;; module what starts can be made of: the project's files, the texts of its
;; tests, the Lisp of its README, and the places that its code speaks of.

;;; Code:

(require 'llm-test-probe-readme "probe/llm-test-probe-readme")
(require 'llm-test-probe-test-texts "probe/llm-test-probe-test-texts")

(defvar llm-test-probe--news-function)

(defconst llm-test-probe--signs-of-places
  '(("prompt" completing-read-function completion-at-point-functions completion-in-region-function
     completion-styles-alist minibuffer-completion-table minibuffer-setup-hook)
    ("windows" display-buffer-alist window-configuration-change-hook window-list)
    ("dired" dired-get-filename dired-get-marked-files dired-mode dired-mode-hook dired-mode-map)
    ("grep" grep-mode grep-mode-hook grep-mode-map grep-setup-hook)
    ("compilation" compilation-filter-hook compilation-mode compilation-mode-hook
     compilation-mode-map))
  "The module's words for places, each with the symbols that speak of it.")

(defun llm-test-probe--count-symbols (forms)
  "Return a hash table of how often each symbol stands in FORMS."
  (let ((counts (make-hash-table :test #'eq)))
    (dolist (form forms counts)
      (dolist (symbol (llm-test-probe--symbols-in form))
        (puthash symbol (1+ (gethash symbol counts 0)) counts)))))

(defun llm-test-probe--places (counts)
  "Return a vector of the words for the places whose signs are in the table COUNTS."
  (vconcat (mapcar #'car (seq-filter (lambda (place)
                                       (seq-some (lambda (sign) (gethash sign counts)) (cdr place)))
                                     llm-test-probe--signs-of-places))))

(defun llm-test-probe--named-modes (counts)
  "Return a vector of the major modes of others in COUNTS, the most named first."
  (let (named)
    (maphash (lambda (symbol count)
               (when (string-match "\\`\\(.+-mode\\)\\(?:-hook\\|-map\\)?\\'" (symbol-name symbol))
                 (let ((mode (intern (match-string 1 (symbol-name symbol)))))
                   (when (and (llm-test-probe--editing-mode-p mode)
                              (not (llm-test-probe--own-symbol-p mode)))
                     (setf (alist-get mode named) (+ count (alist-get mode named 0)))))))
             counts)
    (vconcat (mapcar (lambda (entry) (symbol-name (car entry)))
                     (sort (seq-sort-by #'car #'string< named)
                           (lambda (one other) (> (cdr one) (cdr other))))))))

(defun llm-test-probe--mode-for-file (name)
  "Return the package's major mode that `auto-mode-alist' has for the file NAME."
  (let* ((case-fold-search nil)
         (mode (assoc-default name auto-mode-alist #'string-match-p)))
    (and (llm-test-probe--own-symbol-p mode) (llm-test-probe--editing-mode-p mode) mode)))

(defun llm-test-probe--files-for-modes (names)
  "Return a vector with [NAME MODE] for each of NAMES that has a package's mode."
  (vconcat (seq-mapcat (lambda (name)
                         (let ((mode (llm-test-probe--mode-for-file (concat "/" name))))
                           (and mode (list (vector name (symbol-name mode))))))
                       names)))

;;;; What is meant for others

(defun llm-test-probe--words (name)
  "Return the words of NAME, the name of a symbol or of a library."
  (split-string name "[-/:]" t))

(defun llm-test-probe--mode-of-word (word own-modes may-be-absent)
  "Return the major mode of the language that WORD names, if it names one.
A word that ends the name of one of the package's OWN-MODES does not.  With
MAY-BE-ABSENT, a mode counts that Lisp has named and that is not installed."
  (let ((mode (intern-soft (concat word "-mode"))))
    (and mode
         (not (seq-some (lambda (own) (string-suffix-p (symbol-name mode) (symbol-name own)))
                        own-modes))
         (or (eq mode 'dired-mode) (llm-test-probe--editing-mode-p mode)
             (and may-be-absent (not (fboundp mode)) (not (boundp mode))))
         mode)))

(defun llm-test-probe--language-of (command file main own-modes)
  "Return the major mode that COMMAND from FILE is plainly meant for, or nil.
The name of its library may tell, or the first word after its prefix, or the
first word of MAIN, the name of the package.  OWN-MODES are its major modes."
  (let* ((of-package (llm-test-probe--words main))
         (words (seq-difference (cdr (llm-test-probe--words (symbol-name command))) of-package))
         (library-words (seq-difference (llm-test-probe--words (file-name-base file)) of-package))
         (mode-among (lambda (words may-be-absent)
                       (seq-some (lambda (word)
                                   (llm-test-probe--mode-of-word word own-modes may-be-absent))
                                 words))))
    (or (and (member "isearch" words) 'isearch-mode)
        (funcall mode-among library-words t)
        (funcall mode-among (append (seq-take words 1) (seq-take of-package 1)) nil))))

(defun llm-test-probe--languages (main)
  "Return a vector with [COMMAND MODE] for each command that is for one mode.
MAIN is the name of the package."
  (let* ((commands (seq-filter (lambda (definition) (commandp (car definition)))
                               (car (llm-test-probe--definitions))))
         (own-modes (seq-filter (lambda (command)
                                  (member (llm-test-probe--mode-kind command) '("major" "special")))
                                (mapcar #'car commands))))
    (vconcat (seq-mapcat (pcase-lambda (`(,command . ,file))
                           (let ((mode (llm-test-probe--language-of command file main own-modes)))
                             (and mode (list (vector (symbol-name command) (symbol-name mode))))))
                         commands))))

(defun llm-test-probe--absent-prefixes (forms)
  "Return a vector of the prefixes that FORMS declare of libraries that are absent."
  (vconcat (seq-mapcat (lambda (form)
                         (pcase form
                           (`(declare-function ,(and name (pred symbolp)) ,(and file (pred stringp))
                                               . ,_)
                            (unless (or (fboundp name) (string-suffix-p ".c" file)
                                        (locate-library (string-remove-prefix "ext:" file)))
                              (seq-take (llm-test-probe--words (symbol-name name)) 1)))))
                       forms)))

;;;; All together

(defun llm-test-probe--take-usage (arguments)
  "Put into the next report how the package with the plist ARGUMENTS is used.
That has its :libraries, the name of the :main one, the names of the project's
:files, and the files with its :tests and its :documents."
  (llm-test-probe--name-package (plist-get arguments :libraries))
  (let* ((signal-hook-function nil)
         (max-lisp-eval-depth 10000)
         (forms (mapcan #'llm-test-probe--forms-in (llm-test-probe--package-files)))
         (counts (llm-test-probe--count-symbols forms))
         (usage `( :places ,(llm-test-probe--places counts)
                   :named-modes ,(llm-test-probe--named-modes counts)
                   :languages ,(llm-test-probe--languages (plist-get arguments :main))
                   :absent-prefixes ,(llm-test-probe--absent-prefixes forms)
                   :test-texts ,(llm-test-probe--test-texts (plist-get arguments :tests))
                   ;; This evaluates Lisp, which may give files to the package's modes.
                   ,@(llm-test-probe--configurations (plist-get arguments :documents))
                   :files ,(llm-test-probe--files-for-modes (plist-get arguments :files)))))
    (setq llm-test-probe--news-function (lambda () usage))))

(provide 'llm-test-probe-usage)
;;; llm-test-probe-usage.el ends here
