;;; llm-test-listing.el --- Run work that lists places in the source  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; Mutation, exploring and coverage each end in a list of places.  In batch that
;; is printed, and Emacs exits.  Otherwise it goes into a compilation buffer.

;;; Code:

(require 'compile)
(require 'llm-test)
(require 'llm-test-commands)

(defun llm-test--list (options-function names on-notice finish)
  "Run the task that OPTIONS-FUNCTION gives the options of, on the tests NAMES.
ON-NOTICE is called with the kind and the value of each notice, and FINISH with
the module's plist of the ending, also after a quit."
  (llm-test--load-module)
  (llm-test--confine-p)
  (let* ((options (funcall options-function))
         (only (llm-test--only names))
         (task (llm-test--start-task options (if only (list (intern only)) names) on-notice)))
    (unwind-protect (llm-test--serve-until task #'ignore)
      (let ((ending (llm-test--finish-task task)))
        ;; A task that is stopped may still tell what it has found.
        (llm-test--serve task 0)
        (funcall finish ending)))))

(defun llm-test--has-specs-p (folder)
  "Return non-nil if FOLDER has any spec."
  (and (file-directory-p folder) (directory-files folder nil "\\`[^.#].*\\.[yY][aA]?[mM][lL]\\'")))

(defvar llm-test--choose-function #'identity
  "The function that returns those of some tests' names which a batch run takes.")

(defvar llm-test--has-patterns nil
  "Non-nil if `llm-test--choose-function' goes by patterns that the user has given.")

(defun llm-test--list-in-batch (options-function &optional needs-no-specs)
  "Run the task of OPTIONS-FUNCTION, print what it tells, and exit.
The specs are the registered ones, or else the usual ones.  With NEEDS-NO-SPECS
there may be none."
  (unless (and needs-no-specs (not (llm-test--has-specs-p (llm-test--usual-folder))))
    (llm-test--register-by-default))
  (let ((next-line-time (+ (float-time) 2)))
    (condition-case problem
        (llm-test--list options-function
                        (funcall llm-test--choose-function
                                 (append (llm-test--registered-names)
                                         (and needs-no-specs
                                              (llm-test--starts-in
                                               (mapcar #'car llm-test--registered)))))
                        (lambda (kind value)
                          (cond ((equal kind "finding")
                                 (dolist (part '(:text :annotation))
                                   (when (plist-get value part)
                                     (llm-test--say (plist-get value part)))))
                                (llm-test--command-folder (llm-test--say-progress value))
                                ((> (float-time) next-line-time)
                                 (setq next-line-time (+ (float-time) 10))
                                 (message "llm-test: %s" value))))
                        #'llm-test--exit-with)
      (user-error (llm-test--usage-error "%s" (error-message-string problem))))))

(define-compilation-mode llm-test-listing-mode "Findings"
  "Major mode for the places that llm-test has found in a package's source."
  (setq-local compilation-error-regexp-alist
              '(("^\\([^ \n][^:\n]*\\):\\([0-9]+\\):\\(?:\\([0-9]+\\):\\)? " 1 2 3)
                ("  at \\([^:\n]+\\):\\([0-9]+\\)$" 1 2 nil 0)))
  (setq-local compilation-error-screen-columns nil))

(defun llm-test--folders-here (needs-no-specs)
  "Return the spec folders that this buffer is about.
With NEEDS-NO-SPECS, that may be the usual one of a project which has none."
  (cond ((or (string-match-p "\\.ya?ml\\'" (or buffer-file-name "")) (llm-test--ert-name-at-point))
         (list (file-name-directory (llm-test--file-at-point))))
        ((llm-test--nearest-folder) (list (llm-test--nearest-folder)))
        (needs-no-specs
         (let ((default-directory (or (locate-dominating-file default-directory ".git")
                                      default-directory)))
           (list (llm-test--usual-folder))))
        ((mapcar #'car (reverse llm-test--registered)))
        (t (user-error "There are no specs here; visit one, or register them"))))

(defun llm-test--show-listing (title findings text)
  "Fill this buffer with TITLE, the module's plists FINDINGS and TEXT, and show it."
  (let ((inhibit-read-only t))
    (erase-buffer)
    (save-excursion
      ;; `next-error' would skip a place on the first line.
      (insert title " of " (abbreviate-file-name default-directory) "\n\n")
      (dolist (finding findings)
        (insert (propertize (concat (plist-get finding :text) "\n\n") 'llm-test-finding finding)))
      (insert text "\n")))
  (setq next-error-last-buffer (current-buffer))
  (redisplay))

(defun llm-test--list-interactively (title command options-function &optional needs-no-specs)
  "Run the task of OPTIONS-FUNCTION on this buffer's specs, and list what it tells.
The listing has TITLE, and \\[recompile] there calls COMMAND.  With
NEEDS-NO-SPECS there may be no specs."
  (save-some-buffers)
  (let* ((folders (llm-test--folders-here needs-no-specs))
         (names (seq-mapcat #'llm-test--register-again
                            (seq-filter (if needs-no-specs #'llm-test--has-specs-p #'identity)
                                        folders)))
         (hint (substitute-command-keys "; \\[keyboard-quit] stops"))
         findings)
    (with-current-buffer (get-buffer-create (format "*llm-test %s*" (downcase title)))
      (setq default-directory (llm-test--project-of (car folders)))
      (llm-test-listing-mode)
      (use-local-map (make-composed-keymap nil (current-local-map)))
      (local-set-key [remap recompile] command)
      (display-buffer (current-buffer))
      (llm-test--list options-function
                      (append names (and needs-no-specs (llm-test--starts-in folders)))
                      (lambda (kind value)
                        (if (equal kind "finding")
                            (setq findings (append findings (list value)))
                          (llm-test--show-listing title findings (concat value hint))))
                      (lambda (ending)
                        (let ((text (plist-get ending :text)))
                          (llm-test--show-listing title findings text)
                          (message "%s" (car (last (split-string text "\n"))))))))))

(define-key llm-test-listing-mode-map "i" #'llm-test-inspect)

(provide 'llm-test-listing)
;;; llm-test-listing.el ends here
