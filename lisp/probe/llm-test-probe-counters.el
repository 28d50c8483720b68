;;; llm-test-probe-counters.el --- Count the places that run  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; Runs in the child.  For mutation and for comparing, the module writes a
;; counter around some forms of a library.

;;; Code:

(defvar llm-test-probe--reached (make-hash-table)
  "How often each place has run since the last report, by its number.")

(defun llm-test-probe--reach (place)
  "Count the number PLACE.  The module writes calls of this into a library."
  (puthash place (1+ (gethash place llm-test-probe--reached 0)) llm-test-probe--reached))

(defun llm-test-probe--take-counts ()
  "Return a vector with [PLACE COUNT] for each place that has run, and forget them."
  (let (counts)
    (maphash (lambda (place count) (push (vector place count) counts)) llm-test-probe--reached)
    (clrhash llm-test-probe--reached)
    (vconcat counts)))

(provide 'llm-test-probe-counters)
;;; llm-test-probe-counters.el ends here
