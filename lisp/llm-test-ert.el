;;; llm-test-ert.el --- What llm-test needs of ERT's insides  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; ERT has no public way to learn which tests come next, to define a test that
;; lives in a YAML file, or to explain a failure at length.  This is the only
;; file that uses its private names, and test/ert-test.el tries each of them.

;;; Code:

(require 'backtrace)
(require 'cl-lib)
(require 'ert)
(require 'find-func)
(require 'subr-x)

;;;; The run in progress

(defun llm-test--ert-run ()
  "Return the object that stands for ERT's run in progress, or nil."
  (and ert--current-run-stats
       (not (llm-test--ert-run-ended-p ert--current-run-stats))
       ert--current-run-stats))

(defun llm-test--ert-run-ended-p (ert-run)
  "Return non-nil if ERT-RUN has ended, or was aborted."
  (ert--stats-end-time ert-run))

(defun llm-test--ert-tests-from (test)
  "Return TEST and the tests that ERT is going to run after it."
  (let ((ert-run (llm-test--ert-run)))
    (or (and ert-run (memq test (append (ert--stats-tests ert-run) nil)))
        (list test))))

(defun llm-test--ert-note-duration (test seconds)
  "Have ERT show at least SECONDS for TEST, which is about to end.
ERT times the test's body, which only collects a result if the test ran ahead."
  (when-let* ((ert-run (llm-test--ert-run))
              (position (cl-position test (ert--stats-tests ert-run)))
              (starts (ert--stats-test-start-times ert-run))
              (start (time-subtract nil seconds))
              ((time-less-p start (aref starts position))))
    (aset starts position start)))

(defun llm-test--ert-name-at-point ()
  "In `*ert*', return the name of the test at point, or else of a red spec's."
  (when-let* (((derived-mode-p 'ert-results-mode))
              (test (or (ignore-error user-error (ert--results-test-at-point-no-redefinition))
                        (car (ert-select-tests '(and (tag llm-test) :failed) t)))))
    (ert-test-name test)))

;;;; Failures

(defun llm-test--ert-explaining (name explanation function)
  "Call FUNCTION, which may end the test NAME, with EXPLANATION for `*ert*'.
ERT's backtrace is left out.  It would be the same each time, and push the
explanation off the screen."
  (let ((ert--infos (and explanation (list (cons "" explanation))))
        ;; ERT drops the first frame, and takes none to mean its own.
        (frames (make-list 2 (backtrace-make-frame :evald t :fun 'llm-test--body
                                                   :args (list name)))))
    (if ert-debug-on-error
        (funcall function)
      (cl-letf (((symbol-function 'backtrace-get-frames) (lambda (&rest _) frames)))
        (funcall function)))))

;;;; Definitions

(defun llm-test--ert-define (test)
  "Make TEST the ERT test of its name.
`ert-set-test' would credit it to the file that is loading."
  (put (ert-test-name test) 'ert--test test))

(defun llm-test--ert-note-file (file names)
  "Tell ERT's command that finds a definition that the tests NAMES are in FILE."
  (push `(,file (define-symbol-props (ert--test ,@names))) load-history))

(defun llm-test--ert-forget-file (file)
  "Undo `llm-test--ert-note-file' for FILE."
  (setq load-history (assoc-delete-all file load-history)))

(defun llm-test--ert-find-definitions-with (find-line)
  "Have ERT ask FIND-LINE for the line of a test in the current buffer.
It gets the test's name, and returns nil for a test that is written in Lisp."
  (setf (alist-get 'ert--test find-function-regexp-alist)
        (lambda (name)
          (goto-char (point-min))
          (if-let* ((line (funcall find-line name)))
              (progn (forward-line (1- line))
                     (point))
            (re-search-forward (format ert--find-test-regexp (regexp-quote (symbol-name name)))
                               nil t)))))

(provide 'llm-test-ert)
;;; llm-test-ert.el ends here
