;;; llm-test-spec-mode.el --- Edit llm-test's specs and scripts  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; A minor mode with keys for the test at point, the mistakes that a run would
;; refuse, and completion.

;;; Code:

(require 'flymake)
(require 'llm-test)
(require 'llm-test-complete)

(llm-test--declare-module llm-test--module-problems)

(defun llm-test--diagnostic (problem)
  "Return Flymake's diagnostic for PROBLEM, a plist of the module, in this buffer."
  (save-excursion
    (goto-char (point-min))
    (forward-line (1- (plist-get problem :line)))
    ;; Flymake shows nothing for an empty stretch, as at the end of the buffer.
    (let ((start (min (+ (point) (1- (plist-get problem :column))) (line-end-position)
                      (max 1 (1- (point-max))))))
      (goto-char start)
      (skip-chars-forward "^:\n")
      (flymake-make-diagnostic (current-buffer) start (min (max (point) (1+ start)) (point-max))
                               (if (plist-get problem :is-warning) :warning :error)
                               (plist-get problem :message)))))

(defun llm-test--problems ()
  "Return a sequence of the module's plists for the mistakes in this buffer."
  ;; Opening a file must not start a build, or ask for one.
  (if (not (llm-test--module-ready-p))
      '(( :line 1 :column 1 :is-warning t
          :message "This file is checked once llm-test's module is compiled; run a test for that"))
    (llm-test--load-module)
    (llm-test--module-problems buffer-file-name
                               (buffer-substring-no-properties (point-min) (point-max))
                               (llm-test--script-folder buffer-file-name))))

(defun llm-test-flymake (report &rest _)
  "Call REPORT with the mistakes in this buffer's spec or script, saved or not.
This is a backend for `flymake-diagnostic-functions'."
  (funcall report (save-restriction
                    (widen)
                    (and buffer-file-name (mapcar #'llm-test--diagnostic (llm-test--problems))))))

(defvar llm-test-spec-mode-map
  (let ((map (make-sparse-keymap)))
    (set-keymap-parent map llm-test--command-map)
    (easy-menu-define nil map "The menu of `llm-test-spec-mode'."
      '("llm-test"
        ["Run the test at point" llm-test-run-at-point]
        ["Inspect the test at point" llm-test-inspect]
        ["Accept an intended change" llm-test-accept]
        ["Update its recording" llm-test-update]
        ["Record it by hand" llm-test-record-by-hand]
        ["Explore the package" llm-test-explore]))
    map)
  "The keymap of `llm-test-spec-mode'.")

;;;###autoload
(define-minor-mode llm-test-spec-mode
  "Minor mode for the specs and the scripts of llm-test.
Flymake shows their mistakes, and \\[completion-at-point] completes keys and tools.

\\{llm-test-spec-mode-map}"
  :lighter " llm-test"
  (cond (llm-test-spec-mode
         (add-hook 'completion-at-point-functions #'llm-test-complete-key nil t)
         (add-hook 'flymake-diagnostic-functions #'llm-test-flymake nil t)
         (flymake-mode))
        (t (remove-hook 'completion-at-point-functions #'llm-test-complete-key t)
           (remove-hook 'flymake-diagnostic-functions #'llm-test-flymake t)
           ;; Turning Flymake off removes its marks, and other backends may still want it.
           (let ((has-others (and flymake-mode (remq t flymake-diagnostic-functions))))
             (flymake-mode -1)
             (when has-others
               (flymake-mode))))))

(provide 'llm-test-spec-mode)
;;; llm-test-spec-mode.el ends here
