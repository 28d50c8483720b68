;;; llm-test-commands.el --- Commands for working on llm-test's specs  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; Run the test at point, and delete recordings that no spec uses.

;;; Code:

(require 'llm-test)

(llm-test--declare-module llm-test--module-line llm-test--module-nested-specs
                          llm-test--module-unused)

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
    (llm-test--register folder
                        (if known (cadr known) (llm-test--package-keywords default-directory)))
    (cl-progv (and record '(llm-test-mode)) '(record)
      (ert (intern (plist-get (cdr test) :name))))
    ;; ERT leaves point after a failure's screens, where its reason is out of sight.
    (when-let* ((window (get-buffer-window "*ert*")))
      (set-window-point window 1))))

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
     (list (read-directory-name "Prune the recordings of: " (llm-test--usual-folder) nil t))))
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

(provide 'llm-test-commands)
;;; llm-test-commands.el ends here
