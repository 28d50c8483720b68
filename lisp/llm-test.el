;;; llm-test.el --- Plain-language tests of what a user sees  -*- lexical-binding: t; -*-

;; Version: 1.0.0
;; Package-Requires: ((emacs "28.1"))
;; Keywords: tools, lisp
;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; Describe in YAML what a user does and sees.  Each entry becomes an ERT
;; test in which a model drives a fresh Emacs and proves what it finds with
;; checks.  The run is recorded, and later runs replay it with no model.
;;
;;   (llm-test-register-tests "llm-tests")
;;
;; The idea and the interface are Andrew Hyatt's.

;;; Code:

(require 'cl-lib)
(require 'ert)
(require 'find-func)
(require 'llm-test-loader)
(require 'llm-test-run)
(require 'llm-test-settings)

(llm-test--declare-module
 llm-test--module-load llm-test--module-line llm-test--module-diff llm-test--module-unused)

(cl-defstruct llm-test-spec
  "One test of a spec file."
  description expected-failure)

(cl-defstruct llm-test-group
  "The tests that share a setup.  TESTS is a list of `llm-test-spec'."
  name setup tests)

(defvar llm-test--registered nil
  "An element (FOLDER KEYWORDS NAME...) for each registered folder.")

(defun llm-test--refuse (format &rest arguments)
  "Signal a `user-error' with FORMAT and ARGUMENTS.
In batch it has no backtrace, which would print the provider and its key."
  (let ((backtrace-on-error-noninteractive nil))
    (apply #'user-error format arguments)))

;;;; Reading specs

(defun llm-test--folder (directory)
  "Return DIRECTORY as the absolute name of a folder."
  (unless (stringp directory)
    (llm-test--refuse "The folder of specs must be a string, not %S" directory))
  (file-name-as-directory (expand-file-name directory)))

(defun llm-test--read (path &optional single)
  "Return the groups in the folder PATH, or in that file if SINGLE is non-nil.
A group is (NAME SETUP TEST...), and a test is (HANDLE . PLIST)."
  (let ((backtrace-on-error-noninteractive nil))
    (llm-test--load-module))
  (pcase-let ((`(,errors ,warnings ,groups)
               (llm-test--module-load path (expand-file-name default-directory) single)))
    (seq-doseq (warning warnings)
      (message "%s" warning))
    (unless (seq-empty-p errors)
      (llm-test--refuse "%s" (mapconcat #'identity errors "\n")))
    groups))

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
                            tests)))
          (llm-test--read (llm-test--folder directory))))

;;;; Registering

(defun llm-test--strings (keyword value)
  "Return VALUE, the argument KEYWORD, as a list of strings."
  (let ((strings (if (stringp value) (list value) value)))
    (unless (and (proper-list-p strings) (seq-every-p #'stringp strings))
      (llm-test--refuse "%s must be a list of strings" keyword))
    strings))

(defun llm-test--define (folder keywords handle test)
  "Define the ERT test for HANDLE and the plist TEST, and return its name.
FOLDER and KEYWORDS are what it was registered with."
  (let ((name (intern (plist-get test :name)))
        (failure (plist-get test :expected-failure)))
    (put name 'llm-test--entry
         (make-llm-test--entry :handle handle :file (plist-get test :file) :directory folder
                               :expected-failure failure :keywords keywords))
    ;; Not `ert-set-test', which credits the test to the file that is loading.
    (put name 'ert--test
         (make-ert-test :name name
                        :documentation (plist-get test :description)
                        :tags (cons 'llm-test (mapcar #'intern (plist-get test :tags)))
                        :expected-result-type (if failure :failed :passed)
                        :body (lambda () (llm-test--body name))))
    name))

(defun llm-test--forget (folder)
  "Remove the tests that were registered from FOLDER."
  (let (files)
    (dolist (name (cddr (assoc folder llm-test--registered)))
      (when-let* ((entry (get name 'llm-test--entry)))
                 (push (llm-test--entry-file entry) files))
      (put name 'llm-test--entry nil)
      (ert-make-test-unbound name))
    (dolist (file (delete-consecutive-dups files))
      (setq load-history (assoc-delete-all file load-history))))
  (setq llm-test--registered (assoc-delete-all folder llm-test--registered)))

(defun llm-test--register (folder keywords)
  "Replace the tests of FOLDER with those that it holds now.  KEYWORDS go to them."
  (let ((tests (mapcan #'cddr (llm-test--read folder))))
    (dolist (other (mapcar #'car llm-test--registered))
      (when (or (not (file-directory-p other)) (file-equal-p other folder))
        (llm-test--forget other)))
    (pcase-dolist (`(,_ . ,test) tests)
      (when-let* ((name (intern (plist-get test :name)))
                  (twin (and (ert-test-boundp name) (get name 'llm-test--entry))))
                 (llm-test--refuse "%s: %s is also the name of a test in %s; rename one of the groups"
                                   (plist-get test :file) name (llm-test--entry-file twin))))
    (let ((names (mapcar (lambda (test) (llm-test--define folder keywords (car test) (cdr test)))
                         tests)))
      (push `(,folder ,keywords ,@names) llm-test--registered)
      (llm-test--note-definitions names)
      names)))

;;;###autoload
(cl-defun llm-test-register-tests
    (directory &key provider extra-load-path ((:load-path more-load-path)) init-forms env)
  "Define one ERT test for each entry of the YAML specs in DIRECTORY.
Return their names.  Calling this again replaces that folder's tests.

PROVIDER overrides `llm-test-provider'.  The folders of EXTRA-LOAD-PATH, or
of its alias :load-path (MORE-LOAD-PATH), join the child's `load-path', and
the list INIT-FORMS is evaluated there.  ENV lists the names of environment
variables to pass on, or NAME=value strings."
  (interactive (list (read-directory-name "Register the specs in: " (llm-test--usual-folder) nil t)))
  (unless (proper-list-p init-forms)
    (llm-test--refuse ":init-forms must be a list of forms"))
  (let ((names (llm-test--register
                (llm-test--folder directory)
                (list :provider provider :init-forms init-forms
                      :env (llm-test--strings :env env)
                      :extra-load-path
                      (mapcar #'expand-file-name
                              (append (llm-test--strings :extra-load-path extra-load-path)
                                      (llm-test--strings :load-path more-load-path)))))))
    (when (called-interactively-p 'interactive)
      (message "Registered %d tests; run them with M-x ert" (length names)))
    names))

(defun llm-test--usual-folder ()
  "Return the folder that holds the specs unless another is named."
  (llm-test--folder (or (llm-test--getenv "LLM_TEST_SPECS") "llm-tests")))

(defun llm-test--package-keywords (root)
  "Return the keywords that put the package in the folder ROOT on the load path."
  (list :extra-load-path (list (expand-file-name root) (expand-file-name "lisp" root))))

(defun llm-test--register-by-default (&rest _)
  "Register the usual folder, unless specs have been registered."
  (unless llm-test--registered
    (llm-test--register (llm-test--usual-folder) (llm-test--package-keywords default-directory))))

;; ERT has no hook for its start.
(when (and noninteractive
           (string-match-p
            "\n\\(?:-l\n\\|--?load[\n=]\\)\\(?:.*/\\)?llm-test\\(?:\\.elc?\\)?\n"
            (concat (string-join command-line-args "\n") "\n")))
  (advice-add 'ert-run-tests :before #'llm-test--register-by-default))

;;;; From a test to its spec, and back

(defun llm-test--note-definitions (names)
  "Tell ERT's command that finds a definition where the tests NAMES are."
  (setf (alist-get 'ert--test find-function-regexp-alist) #'llm-test--find-definition)
  (let (file)
    (dolist (name names)
      (unless (equal (car file) (llm-test--entry-file (get name 'llm-test--entry)))
        (setq file (list (llm-test--entry-file (get name 'llm-test--entry))
                         (list 'define-symbol-props (list 'ert--test))))
        (push file load-history))
      (push name (cdr (cadr (cadr file)))))))

(defun llm-test--tests-in-file (file)
  "Return the tests that FILE holds now, each as (HANDLE . PLIST)."
  (mapcan #'cddr (llm-test--read file t)))

(defun llm-test--find-definition (name)
  "Move to the definition of the ERT test NAME in this buffer."
  (goto-char (point-min))
  (if (not (get name 'llm-test--entry))
      (re-search-forward (format ert--find-test-regexp (regexp-quote (symbol-name name))) nil t)
    (let ((fresh (seq-find (lambda (test) (equal (plist-get (cdr test) :name) (symbol-name name)))
                           (ignore-errors (llm-test--tests-in-file buffer-file-name)))))
      (forward-line (1- (llm-test--module-line
                         (or (car fresh) (llm-test--entry-handle (get name 'llm-test--entry))))))
      (point))))

;;;###autoload
(defun llm-test-run-at-point (&optional record)
  "Save this spec file and run the test at point.
With the prefix argument RECORD, ask the model and record the test again."
  (interactive "P")
  (unless (and buffer-file-name (string-match-p "\\.ya?ml\\'" (downcase buffer-file-name)))
    (user-error "This buffer does not visit a spec file"))
  (save-buffer)
  (let* ((line (line-number-at-pos nil t))
         (test (or (seq-find (lambda (test) (<= (llm-test--module-line (car test)) line))
                             (reverse (llm-test--tests-in-file buffer-file-name)))
                   (user-error "Point is before the first test")))
         (folder (file-name-directory buffer-file-name))
         (known (assoc folder llm-test--registered #'file-equal-p))
         (default-directory (file-name-directory (directory-file-name folder))))
    (llm-test--register folder (if known (cadr known) (llm-test--package-keywords default-directory)))
    (cl-progv (and record '(llm-test-mode)) '(record)
      (ert (intern (plist-get (cdr test) :name))))))

;;;; Other commands

;;;###autoload
(defun llm-test-snapshot-diff (old new)
  "Return, as JSON, the changes between the JSON snapshots OLD and NEW."
  (llm-test--load-module)
  (llm-test--module-diff old new))

;;;###autoload
(defun llm-test-prune-recordings (&optional directory)
  "Delete the recordings that no spec in DIRECTORY uses, and return their names.
By default, do that for each registered folder, or else for the usual one.
Interactively, ask first."
  (interactive
   (unless (or noninteractive llm-test--registered)
     (list (read-directory-name "Prune the recordings of: " (llm-test--usual-folder) nil t))))
  (llm-test--load-module)
  (let ((files (seq-mapcat (lambda (folder)
                             (apply #'llm-test--module-unused folder (llm-test--frame-size)))
                           (cond (directory (list (llm-test--folder directory)))
                                 ((mapcar #'car llm-test--registered))
                                 (t (list (llm-test--usual-folder)))))))
    (cond
     ((null files) (message "Every recording is in use") nil)
     ((or (not (called-interactively-p 'interactive))
          (y-or-n-p (format "Delete %d unused recordings? " (length files))))
      (dolist (file files files)
        (delete-file file)
        (message "Deleted %s" (file-relative-name file)))))))

(provide 'llm-test)
;;; llm-test.el ends here
