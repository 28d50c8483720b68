;;; llm-test-probe-refusals.el --- What a confined child is refused  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; Runs in the child.  Collects the lines that tell of a refusal: those of
;; signals, also if the package catches them, and those that programs write into
;; any buffer.  The module tells from each whether confinement was the cause.

;;; Code:

(defconst llm-test-probe--refusal-pattern
  (concat "[Pp]ermission denied\\|in name resolution\\|not resolve host\\|n't connect to server"
          "\\|\\(not a git repository\\)")
  "A regular expression for the words in which a refusal is told.
Its group has the words of git, which takes a refused repository for none.")

(defvar llm-test-probe--refusals nil
  "The lines that have told of a refusal since the last report, newest first.")

(defun llm-test-probe--note-refusal (line)
  "Keep LINE for the next report, unless there are many already."
  (unless (or (member line llm-test-probe--refusals) (nthcdr 20 llm-test-probe--refusals))
    (push (substring-no-properties line 0 (min (length line) 1000)) llm-test-probe--refusals)))

(defun llm-test-probe--refused-file (frames)
  "Return the program or the library that the innermost of FRAMES could not open.
The error for one of those does not name its file."
  (let* ((arguments (nth 2 (car frames)))
         (program (if (keywordp (car arguments))
                      (car (plist-get arguments :command))
                    (car arguments))))
    (cond ((memq (nth 1 (car frames)) '(call-process make-process))
           (and (stringp program) (executable-find program)))
          ((memq (nth 1 (car frames)) '(load require))
           (locate-library (format "%s" (car arguments)))))))

(defun llm-test-probe--note-refusing-signal (problem frames)
  "Note the error PROBLEM, which was signalled in FRAMES, if it tells of a refusal."
  (let* ((texts (and (proper-list-p problem)
                     (delq nil (mapcar (lambda (part) (and (stringp part) part)) problem))))
         (case-fold-search nil))
    (when (string-match-p llm-test-probe--refusal-pattern (apply #'concat texts))
      (llm-test-probe--note-refusal
       (mapconcat (lambda (text) (concat "\"" text "\""))
                  (append texts (list (ignore-errors (llm-test-probe--refused-file frames))))
                  " ")))))

(defun llm-test-probe--note-refusing-text (start end _length)
  "Note each line from START to END of this buffer that tells of a refusal.
A program's output may be in a temporary buffer, which is gone by the report."
  (when (and (> (- end start) 16) (not (or buffer-file-name load-in-progress)))
    (save-excursion
      (save-match-data
        (goto-char start)
        (let ((case-fold-search nil) (inhibit-field-text-motion t))
          (while (re-search-forward llm-test-probe--refusal-pattern (min end (point-max)) t)
            (llm-test-probe--note-refusal
             (if (match-beginning 1)
                 (let ((top (locate-dominating-file default-directory ".git")))
                   (if top (concat "\"" (expand-file-name ".git" top) "\"") ""))
               (buffer-substring (line-beginning-position) (line-end-position))))))))))

(defun llm-test-probe--take-refusals ()
  "Return a vector of the lines that have been noted since the last call."
  (prog1 (vconcat (reverse llm-test-probe--refusals))
    (setq llm-test-probe--refusals nil)))

(add-hook 'after-change-functions #'llm-test-probe--note-refusing-text)

(provide 'llm-test-probe-refusals)
;;; llm-test-probe-refusals.el ends here
