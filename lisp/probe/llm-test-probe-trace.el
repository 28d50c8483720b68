;;; llm-test-probe-trace.el --- What mutation needs in the child  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; Runs in the child, under mutation only.  Loads other text in place of a
;; library's, counts the places that run, and tells when work is next due.

;;; Code:

(require 'llm-test-probe-counters "probe/llm-test-probe-counters")
(require 'llm-test-probe-pending "probe/llm-test-probe-pending")
(require 'llm-test-probe-stand-ins "probe/llm-test-probe-stand-ins")

(autoload 'llm-test-probe--survey "probe/llm-test-probe-mutants")

(defvar llm-test-probe--folder)
(defvar llm-test-probe--pause)
(defvar llm-test-probe--news-function)

(defconst llm-test-probe--housekeeping '(eldoc-timer jit-lock-context-timer show-paren--idle-timer)
  "The variables of the idle timers that Emacs always has pending.")

(defvar llm-test-probe--news nil
  "The plist that goes into the next report.")

(defun llm-test-probe--tell (key value)
  "Put VALUE under KEY into the next report."
  (setq llm-test-probe--news (plist-put llm-test-probe--news key value)))

(defun llm-test-probe--note-load (file)
  "Put FILE into the next report, as one that was loaded."
  (llm-test-probe--tell :loaded (vconcat (plist-get llm-test-probe--news :loaded) (list file))))

(defun llm-test-probe--note-survey (file)
  "Put the places and the mutants of FILE into the next report."
  (llm-test-probe--tell :survey (llm-test-probe--survey file)))

(defun llm-test-probe--expansion-failed-p (log-position)
  "Return non-nil if a macro has failed since LOG-POSITION in the log of messages.
Emacs 28 goes on loading after that."
  (with-current-buffer (messages-buffer)
    (save-excursion
      (goto-char (min log-position (point-max)))
      (search-forward "Eager macro-expansion failure" nil t))))

(defun llm-test-probe--load-substitute (library copy quietly)
  "Load the source of LIBRARY with the text of the file COPY.
QUIETLY is as for `load'."
  (let ((log-position (with-current-buffer (messages-buffer) (point-max)))
        loaded)
    (unwind-protect
        (setq loaded (llm-test-probe--load-with-text (concat library ".el") copy quietly))
      (when (or (not loaded) (llm-test-probe--expansion-failed-p log-position))
        (llm-test-probe--tell :load-failed t)))))

(defun llm-test-probe--next-work ()
  "Return the seconds until the child next does something by itself, or nil."
  (let ((waits (and llm-test-probe--pause
                    (list (- (+ (car llm-test-probe--pause) (cdr llm-test-probe--pause))
                             (float-time)))))
        (housekeeping (mapcar (lambda (name) (and (boundp name) (symbol-value name)))
                              llm-test-probe--housekeeping)))
    (dolist (due (append (llm-test-probe--timers-due timer-list (float-time) 100)
                         (llm-test-probe--idle-timers-due 100)))
      (unless (memq (cdr due) housekeeping)
        (push (car due) waits)))
    (cond ((or (llm-test-probe--works-aside-p) (display-graphic-p)) 0)
          (waits (max 0 (apply #'min waits))))))

(defun llm-test-probe--take-news ()
  "Return the module's plist of what has been learned since the last report."
  (prog1 `(:reached ,(llm-test-probe--take-counts) :next-work ,(llm-test-probe--next-work)
                    ,@llm-test-probe--news)
    (setq llm-test-probe--news nil)))

(defun llm-test-probe--begin-trace (substitutes)
  "Report what mutation needs, and load other text for the vector SUBSTITUTES.
Each is a vector of a library, and of the text's file in the child's folder."
  (setq llm-test-probe--news-function #'llm-test-probe--take-news)
  (add-hook 'after-load-functions #'llm-test-probe--note-load)
  (mapc (lambda (substitute)
          (llm-test-probe--load-in-place-of
           (aref substitute 0)
           (apply-partially #'llm-test-probe--load-substitute (aref substitute 0)
                            (expand-file-name (aref substitute 1) llm-test-probe--folder))))
        substitutes))

(provide 'llm-test-probe-trace)
;;; llm-test-probe-trace.el ends here
