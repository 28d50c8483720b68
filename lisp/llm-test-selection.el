;;; llm-test-selection.el --- Keep llm-test's run in step with ERT's  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; ERT runs one test body at a time.  The first body opens a run and submits
;; the selected tests that follow it, and each body then takes its own ticket.

;;; Code:

(require 'cl-lib)
(require 'llm-test-ert)
(require 'llm-test-run)

(llm-test--declare-module llm-test--module-pause)

(cl-defstruct (llm-test--selection (:copier nil))
  "The tests that ERT-RUN has selected, which have been submitted to RUN.
TICKETS has (ERT-TEST . TICKET) for each that ERT has yet to reach."
  ert-run run tickets)

(defvar llm-test--selection nil
  "The selection in progress.")

(defvar llm-test--in-body nil
  "Non-nil inside a test's body, where timers must leave the selection alone.")

(defun llm-test--entry-of (test)
  "Return the entry of the ERT test TEST, if it is one of llm-test's."
  (and (memq 'llm-test (ert-test-tags test)) (get (ert-test-name test) 'llm-test--entry)))

(defun llm-test--open-selection (first)
  "Submit the ERT test FIRST, and those that follow it, to a new run."
  (let* ((tests (llm-test--ert-tests-from first))
         (run (llm-test--open-run (mapcar #'ert-test-name tests)))
         tickets)
    (dolist (test tests)
      (if (llm-test--entry-of test)
          (push (cons test (llm-test--submit run (ert-test-name test))) tickets)
        ;; Nobody serves the children during a test of another kind.
        (llm-test--module-pause (llm-test--run-handle run))))
    (setq llm-test--selection (make-llm-test--selection :ert-run (llm-test--ert-run) :run run
                                                        :tickets (nreverse tickets)))
    (when (cdr tests)
      (run-with-timer 0.2 nil #'llm-test--close-if-abandoned llm-test--selection))))

(defun llm-test--close-selection ()
  "End the selection in progress, stop its children and print its summary."
  (when-let* ((selection llm-test--selection))
    (setq llm-test--selection nil)
    (let ((summary (llm-test--close-run (llm-test--selection-run selection))))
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
       (eq (caar (llm-test--selection-tickets llm-test--selection)) test)))

(defun llm-test--with-ticket (test function)
  "Call FUNCTION with the run and the ticket of the ERT test TEST.
The ticket is nil if the test is left out.  The run is closed after its last
test, or if FUNCTION does not return."
  (let ((llm-test--in-body t)
        more-follow)
    (unless (llm-test--next-p test)
      (llm-test--close-selection)
      (llm-test--open-selection test))
    (unwind-protect
        (prog1 (funcall function (llm-test--selection-run llm-test--selection)
                        (cdr (pop (llm-test--selection-tickets llm-test--selection))))
          (setq more-follow (llm-test--selection-tickets llm-test--selection)))
      (unless more-follow
        (llm-test--close-selection)))))

(provide 'llm-test-selection)
;;; llm-test-selection.el ends here
