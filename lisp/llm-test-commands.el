;;; llm-test-commands.el --- Commands for working on llm-test's specs  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; Run or update the test at point, and delete recordings that no spec uses.

;;; Code:

(require 'llm-test)

(llm-test--declare-module llm-test--module-line llm-test--module-nested-specs
                          llm-test--module-script llm-test--module-unused
                          llm-test--module-merge-reports)

(defun llm-test--register-again (file)
  "Register the folder of the spec FILE as it is now, and return its names.
FILE may be that folder too, with a final slash."
  (let* ((folder (file-name-directory file))
         (known (assoc folder llm-test--registered #'file-equal-p))
         (default-directory (llm-test--project-of file)))
    (llm-test--register folder (cadr known))))

(defun llm-test--name-of-this-script ()
  "Return the name of the test whose script this buffer visits, if it visits one.
The buffer is saved."
  (when-let* ((folder (llm-test--script-folder (or buffer-file-name ""))))
    (let ((is-its-test (lambda (name)
                         (let ((test (llm-test--entry-handle (get name 'llm-test--entry))))
                           (file-equal-p (llm-test--module-script test) buffer-file-name)))))
      (save-buffer)
      (or (seq-find is-its-test (llm-test--register-again folder))
          (user-error "No test has this script; llm-test-update moves that of a renamed test")))))

(defun llm-test--name-outside-a-spec ()
  "Return the name of the test at point in `*ert*', or of this buffer's script."
  (or (llm-test--ert-name-at-point) (llm-test--name-of-this-script)))

(defun llm-test--file-at-point ()
  "Return the spec file of this buffer, saved, or of the test that it is about."
  (let ((entry (get (llm-test--name-outside-a-spec) 'llm-test--entry)))
    (cond (entry (llm-test--entry-file entry))
          ((and buffer-file-name (string-match-p "\\.ya?ml\\'" (downcase buffer-file-name)))
           (save-buffer)
           buffer-file-name)
          ((derived-mode-p 'ert-results-mode) (user-error "Point is on no test of a spec"))
          (t (user-error "This buffer does not visit a spec file")))))

(defun llm-test--name-at-point ()
  "Register the test at point, in a spec, a script or `*ert*', and return its name."
  (let* ((file (llm-test--file-at-point))
         (line (line-number-at-pos nil t))
         (starts-above-p (lambda (test) (<= (llm-test--module-line (car test)) line)))
         (name (or (llm-test--name-outside-a-spec)
                   (let ((tests (llm-test--plain-tests (llm-test--tests-in-file file))))
                     (intern (plist-get (cdr (or (seq-find starts-above-p (reverse tests))
                                                 (user-error "Point is before the first test")))
                                        :name))))))
    (unless (memq name (llm-test--register-again file))
      (user-error "%s is no longer in its spec" name))
    name))

(defun llm-test--run-in-mode (names mode)
  "Run the tests NAMES, which are of one folder, in MODE or else in the usual one."
  (let ((default-directory
         (llm-test--project-of (llm-test--entry-file (get (car names) 'llm-test--entry)))))
    (cl-progv (and mode '(llm-test-mode)) (list mode)
      (ert (if (cdr names) `(member ,@names) (car names)))))
  ;; ERT leaves point after a failure's screens, where its reason is out of sight.
  (when-let* ((window (get-buffer-window "*ert*")))
    (set-window-point window 1)))

;;;###autoload
(defun llm-test-run-at-point (&optional record)
  "Save this spec file or script, and run the test at point.
With the prefix argument RECORD, ask the model and record the test again."
  (interactive "P")
  (llm-test--run-in-mode (list (llm-test--name-at-point)) (and record 'record)))

;;;###autoload
(defun llm-test-update (&optional all)
  "Bring the recording of the test at point up to date, as cheaply as can be.
With the prefix argument ALL, do that for every test of its folder."
  (interactive "P")
  (llm-test--run-in-mode (if all
                             (llm-test--register-again (llm-test--file-at-point))
                           (list (llm-test--name-at-point)))
                         'update))

(defun llm-test--unused-recordings (folder)
  "Return a vector of the recordings in FOLDER that no spec in or below it uses."
  (let ((tests (append (mapcan #'cddr (llm-test--read folder))
                       (mapcan #'llm-test--tests-in-file (llm-test--module-nested-specs folder)))))
    (apply #'llm-test--module-unused folder (vconcat (mapcar #'car tests)) (llm-test--frame-size))))

;;;###autoload
(defun llm-test-prune-recordings (&optional directory)
  "Delete the recordings that no spec in DIRECTORY uses, and return their names.
By default, do that for each registered folder, or else for the usual one.
Interactively, ask first."
  (interactive
   (unless (or noninteractive llm-test--registered)
     (list (llm-test--read-folder "Prune the recordings of: "))))
  (let ((files (seq-mapcat #'llm-test--unused-recordings
                           (cond (directory (list (llm-test--folder directory)))
                                 ((mapcar #'car llm-test--registered))
                                 (t (list (llm-test--usual-folder)))))))
    (cond
     ((null files) (message "Every recording is in use") nil)
     ((or (not (called-interactively-p 'interactive))
          (y-or-n-p (format "Delete %d unused recordings? " (length files))))
      (dolist (file files files)
        (delete-file file)
        (message "Deleted %s" (llm-test--printable (file-relative-name file))))))))

;;;###autoload
(defun llm-test-merge-reports (&optional out &rest directories)
  "Join the reports in DIRECTORIES, such as those of shards, into the folder OUT.
Return the name of its page.  In batch, with no arguments, they are the rest of
the command line."
  (when (and noninteractive (not out))
    (setq out (pop command-line-args-left)
          directories command-line-args-left
          command-line-args-left nil))
  (let* ((folders (mapcar #'expand-file-name
                          (llm-test--strings "The folders" (and out (cons out directories)))))
         (is-out (lambda (folder) (file-equal-p folder (car folders))))
         ;; A refusal removes an older report, which would pass for this one.
         (llm-test-report-directory (unless (seq-some is-out (cdr folders)) (car folders))))
    (unless (cdr folders)
      (setq llm-test-report-directory nil)
      (llm-test--refuse "Name the folder to write to, and then those of the reports to merge"))
    (llm-test--load-module)
    (condition-case problem
        (let ((page (llm-test--module-merge-reports (car folders) (vconcat (cdr folders)))))
          (message "llm-test: the report is %s" (llm-test--printable page))
          page)
      (user-error (llm-test--refuse "%s" (error-message-string problem))))))

(provide 'llm-test-commands)
;;; llm-test-commands.el ends here
