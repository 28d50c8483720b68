;;; llm-test-selection.el --- Keep llm-test's run in step with ERT's  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; ERT runs one test body at a time.  The first body starts a task for the
;; selected tests that follow it, and each body then takes its own result.

;;; Code:

(require 'cl-lib)
(require 'llm-test-ert)
(require 'llm-test-run)
(require 'llm-test-watch)

(cl-defstruct (llm-test--selection (:copier nil))
  "The tests that ERT-RUN has selected, and the TASK that runs them.
AHEAD has (ERT-TEST . START) for each that ERT has yet to reach.  START is nil
for a test that is left out, and otherwise how many tests its body starts.
RESULTS has those that have come from the task, and that no body has taken."
  ert-run task ahead results)

(defvar llm-test--selection nil
  "The selection in progress.")

(defvar llm-test--in-body nil
  "Non-nil inside a test's body, where timers must leave the selection alone.")

(defun llm-test--entry-of (test)
  "Return the entry of the ERT test TEST, if it is one of llm-test's."
  (and (memq 'llm-test (ert-test-tags test)) (get (ert-test-name test) 'llm-test--entry)))

(defun llm-test--plan-selection (tests)
  "Return the list that a selection of the ERT tests TESTS has as its AHEAD."
  (let ((chosen (llm-test--of-this-run
                 (mapcar #'ert-test-name (seq-filter #'llm-test--entry-of tests))))
        ahead starter)
    (dolist (test tests (nreverse ahead))
      (cond
       ;; Nobody serves the children during a test of another kind, so none may run then.
       ((not (llm-test--entry-of test)) (setq starter nil))
       ((eq (ert-test-name test) (car chosen))
        (pop chosen)
        (push (cons test 0) ahead)
        (setq starter (or starter (car ahead)))
        (cl-incf (cdr starter)))
       (t (push (list test) ahead))))))

(defun llm-test--open-selection (first)
  "Start a task for the ERT test FIRST, and for those that follow it."
  (let* ((tests (llm-test--ert-tests-from first))
         (ahead (llm-test--plan-selection tests))
         (selection (make-llm-test--selection :ert-run (llm-test--ert-run) :ahead ahead)))
    (llm-test--warn-of-nested-specs)
    (llm-test--begin-progress)
    (setf (llm-test--selection-task selection)
          (llm-test--start-task
           `(:kind "ert" ,@(llm-test--run-options))
           (cl-loop for (test . start) in ahead when start collect (ert-test-name test))
           (lambda (kind value)
             (pcase kind
               ("result" (push value (llm-test--selection-results selection)))
               ("progress" (llm-test--say-progress value))
               ("picture" (llm-test--show-picture (aref value 0) (aref value 1)))))))
    (setq llm-test--selection selection)
    (when (cdr tests)
      (run-with-timer 0.2 nil #'llm-test--close-if-abandoned selection))))

(defun llm-test--close-selection ()
  "End the selection in progress, stop its children and print its summary."
  (when-let* ((selection llm-test--selection))
    (setq llm-test--selection nil)
    (let ((summary (plist-get (llm-test--finish-task (llm-test--selection-task selection)) :text)))
      (if noninteractive
          (message "%s" summary)
        ;; After ERT's own last message.
        (run-with-timer 0 nil #'message "%s" summary)))))

(defun llm-test--close-if-abandoned (selection)
  "Close SELECTION if ERT has stopped between two tests, or else look again later."
  (when (eq selection llm-test--selection)
    (if (and (not llm-test--in-body)
             (llm-test--ert-run-ended-p (llm-test--selection-ert-run selection)))
        (llm-test--close-selection)
      (run-with-timer 0.2 nil #'llm-test--close-if-abandoned selection))))

(defun llm-test--next-p (test)
  "Return non-nil if the selection in progress expects the ERT test TEST next."
  (and llm-test--selection
       (eq (llm-test--selection-ert-run llm-test--selection) (llm-test--ert-run))
       (eq (caar (llm-test--selection-ahead llm-test--selection)) test)))

(defun llm-test--with-selection (test function)
  "Call FUNCTION with the selection of the ERT test TEST, and with TEST's START.
The selection is closed after its last test, or if FUNCTION does not return."
  (let ((llm-test--in-body t)
        more-follow)
    (unless (llm-test--next-p test)
      (llm-test--close-selection)
      (llm-test--open-selection test))
    (unwind-protect
        (prog1 (funcall function llm-test--selection
                        (cdr (pop (llm-test--selection-ahead llm-test--selection))))
          (setq more-follow (llm-test--selection-ahead llm-test--selection)))
      (unless more-follow
        (llm-test--close-selection)))))

(provide 'llm-test-selection)
;;; llm-test-selection.el ends here
