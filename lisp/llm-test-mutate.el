;;; llm-test-mutate.el --- Show what the tests would let through  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; The module breaks the package in small ways and replays the tests.  This
;; file reads the settings, serves the children and shows what was found.

;;; Code:

(require 'compile)
(require 'llm-test)
(require 'llm-test-commands)

(defun llm-test--count (variable default)
  "Return the whole number in the environment VARIABLE, or else DEFAULT."
  (let ((text (llm-test--getenv variable)))
    (cond ((not text) default)
          ((string-match-p "\\`[1-9][0-9]\\{0,8\\}\\'" text) (string-to-number text))
          (t (user-error "%s is %S, but must be a whole number from 1" variable text)))))

(defun llm-test--mutation-options ()
  "Return the module's plist of options for mutation."
  `( :files ,(vconcat (split-string (or (getenv "LLM_TEST_MUTATE") "") "," t "[ \t]+"))
     :sample-size ,(unless (equal (downcase (or (llm-test--getenv "LLM_TEST_MUTANTS") "")) "all")
                     (llm-test--count "LLM_TEST_MUTANTS" 200))
     :sample ,(llm-test--count "LLM_TEST_SAMPLE" 1)
     :since ,(llm-test--getenv "LLM_TEST_SINCE")
     ,@(llm-test--run-options)))

(defun llm-test--mutate (names say finish)
  "Mutate against the tests NAMES.
SAY is called with each line of progress, and FINISH with the module's plist
of the ending, also after a quit."
  (let ((llm-test--usual-confinement 'auto)
        (options `(:kind "mutate" ,@(llm-test--mutation-options)))
        (only (llm-test--only names)))
    (llm-test--warn-if-unconfined)
    (let ((task (llm-test--start-task options (if only (list (intern only)) names)
                                      (lambda (_kind line) (funcall say line)))))
      (unwind-protect (llm-test--serve-until task #'ignore)
        (funcall finish (llm-test--finish-task task))))))

(defun llm-test--warn-if-unconfined ()
  "Say so if mutants will not be confined.  Interactively, ask whether to go on."
  (unless (llm-test--confine-p)
    (let ((warning "Mutants are wrong code, and here they run unconfined, with your rights"))
      (cond (noninteractive (message "llm-test: %s" warning))
            ((not (y-or-n-p (concat warning ".  Go on? "))) (user-error "Nothing was mutated"))))))

(defun llm-test--registered-names ()
  "Return the names of all registered tests."
  (seq-mapcat #'cddr (reverse llm-test--registered)))

(defun llm-test--mutate-in-batch ()
  "Mutate against the registered specs, or else the usual ones, and exit."
  (llm-test--remove-report t)
  (llm-test--register-by-default)
  (let ((next-line-time (+ (float-time) 2)))
    (condition-case problem
        (llm-test--mutate (llm-test--registered-names)
                          (lambda (line)
                            (when (> (float-time) next-line-time)
                              (setq next-line-time (+ (float-time) 10))
                              (message "llm-test: %s" line)))
                          #'llm-test--exit-with)
      (user-error (llm-test--usage-error "%s" (error-message-string problem))))))

(define-compilation-mode llm-test-mutants-mode "Mutants"
  "Major mode for the mutants that `llm-test-mutate' has found."
  (setq-local compilation-error-regexp-alist
              '(("^\\([^ \n][^\n]*?\\):\\([0-9]+\\):\\([0-9]+\\): " 1 2 3)))
  (setq-local compilation-error-screen-columns nil))

(define-key llm-test-mutants-mode-map [remap recompile] #'llm-test-mutate)

(defun llm-test--names-to-mutate ()
  "Register the specs that this buffer is about again, and return their names."
  (let* ((root (locate-dominating-file default-directory
                                       (or (llm-test--getenv "LLM_TEST_SPECS") "llm-tests")))
         (folders (cond ((string-match-p "\\.ya?ml\\'" (or buffer-file-name ""))
                         (list (file-name-directory buffer-file-name)))
                        (root (let ((default-directory root)) (list (llm-test--usual-folder))))
                        ((mapcar #'car (reverse llm-test--registered)))
                        (t (user-error "There are no specs here; visit one, or register them")))))
    (seq-mapcat #'llm-test--register-again folders)))

(defun llm-test--show-mutants (text)
  "Put TEXT into the current buffer in place of the last, and show it."
  (let ((inhibit-read-only t))
    (erase-buffer)
    ;; `next-error' would skip a place on the first line.
    (save-excursion
      (insert "Mutants of " (abbreviate-file-name default-directory) "\n\n" text "\n")))
  (setq next-error-last-buffer (current-buffer))
  (redisplay))

(defun llm-test--mutate-interactively ()
  "Mutate against the specs of this buffer, and list the findings in another."
  (save-some-buffers)
  (let* ((names (llm-test--names-to-mutate))
         (spec (llm-test--entry-file (get (car names) 'llm-test--entry)))
         (project (llm-test--project-of spec))
         (buffer (get-buffer-create "*llm-test mutants*")))
    (with-current-buffer buffer
      (setq default-directory project)
      (llm-test-mutants-mode)
      (display-buffer buffer)
      (llm-test--mutate names
                        (lambda (line)
                          (llm-test--show-mutants
                           (concat line (substitute-command-keys "; \\[keyboard-quit] stops"))))
                        (lambda (ending)
                          (llm-test--show-mutants (plist-get ending :text))
                          (message "%s" (car (last (split-string (plist-get ending :text)
                                                                 "\n")))))))))

;;;###autoload
(defun llm-test-mutate ()
  "Break the package in small ways, and list those that no test would catch.
The specs are those of this buffer's project.  In batch they are those that
are registered, or else the usual ones, and Emacs exits with status 0, or 1 if
a mutant is unchecked, or 2 if none could be tried."
  (interactive)
  (if noninteractive (llm-test--mutate-in-batch) (llm-test--mutate-interactively)))

(provide 'llm-test-mutate)
;;; llm-test-mutate.el ends here
