;;; llm-test-specs.el --- Read specs, and find a test in them  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; The module parses the YAML.  This file turns its problems into errors, and
;; leads from a test's name back to its entry.

;;; Code:

(require 'cl-lib)
(require 'llm-test-settings)

(llm-test--declare-module llm-test--module-load llm-test--module-line llm-test--module-project
                          llm-test--module-nested-specs llm-test--module-remove-report)

(cl-defstruct llm-test-spec
  "One test of a spec file."
  description expected-failure)

(cl-defstruct llm-test-group
  "The tests that share a setup.  TESTS is a list of `llm-test-spec'."
  name setup tests)

(cl-defstruct (llm-test--entry (:copier nil))
  "A registered test.  It is the `llm-test--entry' property of the test's name.
FACTS is the module's plist for it."
  handle file keywords facts)

(defvar llm-test--registered nil
  "An element (FOLDER KEYWORDS NAME...) for each registered folder.")

(defvar llm-test--starts nil
  "An element (FOLDER NAME...) for each registered folder, with its starts.
A start is a group without tests.  It has an entry, but no ERT test.")

(defvar llm-test--warn (lambda (warning) (message "%s" warning))
  "The function that is called with each warning about a spec.")

(defun llm-test--registered-names ()
  "Return the names of all registered tests, in order."
  (seq-mapcat #'cddr (reverse llm-test--registered)))

(defun llm-test--starts-in (folders)
  "Return the names of the starts in the registered FOLDERS."
  (seq-mapcat (lambda (folder) (cdr (assoc folder llm-test--starts #'file-equal-p))) folders))

(defun llm-test--handles (names)
  "Return a vector of the module's handles for the tests NAMES."
  (vconcat (mapcar (lambda (name) (llm-test--entry-handle (get name 'llm-test--entry))) names)))

(defun llm-test--printable (text)
  "Return TEXT with what a terminal would obey spelled out."
  (replace-regexp-in-string "[\0-\b\v-\x1f\x7f\u0080-\u009f]"
                            (lambda (control) (format "\\u{%x}" (aref control 0)))
                            text t t))

(defun llm-test--remove-report (&optional with-mutation)
  "Remove the report of an earlier run, which would pass for this one's.
WITH-MUTATION says to remove the files of mutation too."
  (ignore-error user-error
    (when-let* ((folder (llm-test--report-folder)))
      (llm-test--load-module 'as-it-is)
      (llm-test--module-remove-report folder with-mutation))))

(defun llm-test--refuse (format &rest arguments)
  "Signal a `user-error' with FORMAT and ARGUMENTS.
In batch it has no backtrace, which would print the provider and its key.
There it also stops the run, so an older report is removed."
  (when noninteractive
    (llm-test--remove-report))
  (let ((backtrace-on-error-noninteractive nil))
    (user-error "%s" (llm-test--printable (apply #'format-message format arguments)))))

(defun llm-test--usage-error (format &rest arguments)
  "Refuse as `llm-test--refuse' does with FORMAT and ARGUMENTS, but exit in batch.
The status is 2, which tells a script that no test has judged the package."
  (condition-case problem
      (apply #'llm-test--refuse format arguments)
    (user-error (unless noninteractive
                  (signal (car problem) (cdr problem)))
                (message "%s" (error-message-string problem))
                (kill-emacs 2))))

(defun llm-test--folder (directory)
  "Return DIRECTORY as the absolute name of a folder."
  (unless (stringp directory)
    (llm-test--refuse "The folder of specs must be a string, not %S" directory))
  (file-name-as-directory (expand-file-name directory)))

(defun llm-test--usual-folder ()
  "Return the folder that holds the specs unless another is named."
  (let ((default-directory (llm-test--start-folder)))
    (llm-test--folder (llm-test--setting "LLM_TEST_SPECS"))))

(defun llm-test--script-folder (file)
  "Return the folder of specs that FILE is a script of, if it is named like one."
  (and (string-match "/recordings/[^/]+/[^/]+\\.yaml\\'" file)
       (substring file 0 (1+ (match-beginning 0)))))

(defun llm-test--nearest-folder ()
  "Return the usual folder of specs of the project that this buffer is in, or nil."
  (when-let* ((root (locate-dominating-file
                     default-directory (llm-test--setting "LLM_TEST_SPECS"))))
    (let ((default-directory root))
      (llm-test--usual-folder))))

(defun llm-test--read-folder (prompt)
  "Read the name of a folder of specs with PROMPT, and offer the nearest one."
  (read-directory-name prompt (or (llm-test--nearest-folder) default-directory) nil t))

(defun llm-test--project-of (file)
  "Return the project's top for the spec FILE, or for its folder with a slash."
  (llm-test--load-module)
  (let ((folder (file-name-directory file)))
    ;; A command has no folder that it was started in, so the specs' repository stands in.
    (file-name-as-directory
     (llm-test--module-project folder (expand-file-name (or (locate-dominating-file folder ".git")
                                                            (concat folder "..")))))))

(defun llm-test--deeply-nested-p ()
  "Return non-nil if this buffer might overflow the stack of Emacs 28's reader."
  (save-excursion
    (or (re-search-forward "\\(?:['`,#@][ \t\n]*\\)\\{50\\}" nil t)
        (> (how-many "[[(]") 5000))))

(defun llm-test--imbalance (code)
  "Say what is wrong with the parentheses or strings of CODE, or return nil.
The module calls this for each `init'.  Any other problem is left to the child."
  (with-temp-buffer
    (set-syntax-table emacs-lisp-mode-syntax-table)
    (save-excursion (insert code))
    (unless (llm-test--deeply-nested-p)
      (let (start)
        (condition-case problem
            (while (progn (forward-comment (buffer-size)) (not (eobp)))
              (setq start (point))
              (read (current-buffer)))
          (end-of-file
           (goto-char start)
           (format "a parenthesis or a string in `%s' is never closed"
                   (truncate-string-to-width
                    (buffer-substring start (line-end-position)) 40 nil nil "...")))
          (invalid-read-syntax
           (when (string-match-p "\\`[])]" (format "%s" (cadr problem)))
             (format "a `%c' on its line %d closes no parenthesis or bracket; remove it"
                     (char-before) (line-number-at-pos))))
          (error nil))))))

(defun llm-test--read-with-starts (path &optional single)
  "Return (GROUPS STARTS) for the folder PATH, or that file if SINGLE is non-nil.
A group is (NAME SETUP TEST...).  A test is (HANDLE . PLIST), as is a start."
  (condition-case problem
      (llm-test--load-module)
    (user-error (llm-test--refuse "%s" (error-message-string problem))))
  (pcase-let ((`(,errors ,warnings . ,contents)
               (llm-test--module-load path (expand-file-name default-directory) single)))
    (mapc llm-test--warn warnings)
    (unless (seq-empty-p errors)
      (llm-test--refuse "%s" (mapconcat #'identity errors "\n")))
    contents))

(defun llm-test--read (path &optional single)
  "Return the groups in the folder PATH, or in that file if SINGLE is non-nil."
  (car (llm-test--read-with-starts path single)))

(defun llm-test--plain-tests (tests)
  "Return those of TESTS, each a (HANDLE . PLIST), that run under no variant."
  (seq-filter (lambda (test) (plist-get (cdr test) :is-plain)) tests))

;;;###autoload
(defun llm-test-load-directory (directory)
  "Return the specs in DIRECTORY as a list of `llm-test-group'."
  (mapcar (pcase-lambda (`(,name ,setup . ,tests))
            (make-llm-test-group
             :name name :setup setup
             :tests (mapcar (pcase-lambda (`(,_ . ,test))
                              (make-llm-test-spec
                               :description (plist-get test :description)
                               :expected-failure (plist-get test :expected-failure)))
                            (llm-test--plain-tests tests))))
          (llm-test--read (llm-test--folder directory))))

(defun llm-test--tests-in-file (file)
  "Return the tests that FILE holds now, each as (HANDLE . PLIST)."
  (mapcan #'cddr (llm-test--read file t)))

(defun llm-test--warn-of-nested-specs ()
  "Name each spec that is below a registered folder, but is not registered."
  (let ((folders (mapcar #'car llm-test--registered)))
    (dolist (file (delete-dups (seq-mapcat #'llm-test--module-nested-specs folders)))
      (unless (assoc (file-name-directory file) llm-test--registered #'file-equal-p)
        (funcall llm-test--warn
                 (format "%s:1:1: warning: this spec is not run; move it up, or register its folder"
                         (llm-test--printable (file-relative-name file))))))))

(defun llm-test--line-in-this-buffer (name)
  "Return the line of the test NAME in the spec that this buffer visits.
Return nil if NAME is no test of llm-test's."
  (when-let* ((entry (get name 'llm-test--entry)))
    (let ((saved (seq-find (lambda (test) (equal (plist-get (cdr test) :name) (symbol-name name)))
                           (ignore-errors (llm-test--tests-in-file buffer-file-name)))))
      (llm-test--module-line (or (car saved) (llm-test--entry-handle entry))))))

(provide 'llm-test-specs)
;;; llm-test-specs.el ends here
