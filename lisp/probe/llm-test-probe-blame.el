;;; llm-test-probe-blame.el --- Tell who has reported an error  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; Runs in the child.  An error that the package catches is its own business,
;; however it words its message.  One that Emacs catches and reports for it is
;; a fault.  The log does not say who wrote a line, so that is judged by the
;; error's frames, which show the handlers that the package has in force.

;;; Code:

(require 'llm-test-probe-backtrace "probe/llm-test-probe-backtrace")
(require 'llm-test-probe-print "probe/llm-test-probe-print")

(defconst llm-test-probe--handler-barriers
  `(recursive-edit read-from-minibuffer timer-event-handler ,@llm-test-probe--entries)
  "The functions out of which no error gets to a handler of the package.")

;;;; Frames

(defun llm-test-probe--package-function-p (function)
  "Return non-nil unless FUNCTION is Emacs's own, or the probe's.
An anonymous function does not tell whose it is, and counts as the package's."
  (not (or (subrp (indirect-function function))
           (llm-test-probe--own-p function)
           (and (symbolp function)
                (string-prefix-p llm-test-probe--built-in-folder
                                 (or (symbol-file function 'defun) ""))))))

(defun llm-test-probe--frames-inside (frames functions)
  "Return FRAMES up to the innermost call of one of FUNCTIONS."
  (let (inner)
    (while (and frames (not (memq (nth 1 (car frames)) functions)))
      (push (pop frames) inner))
    (nreverse inner)))

(defun llm-test-probe--handled-conditions (frame)
  "Return a list that holds the conditions of each handler that FRAME may have.
Compiled code has them among its constants, and native code shows none."
  (let* ((function (nth 1 frame))
         (code (indirect-function function)))
    (cond ((eq function 'condition-case) (mapcar #'car-safe (nthcdr 2 (nth 2 frame))))
          ((byte-code-function-p code)
           (delq nil (mapcar (lambda (constant) (and (consp constant) constant)) (aref code 2)))))))

(defun llm-test-probe--debug-handler-p (frames)
  "Return non-nil if FRAMES show code that has a handler for the debugger."
  (let (found)
    (dolist (frame frames found)
      (unless (eq (nth 1 frame) 'timer-event-handler)
        (when (memq 'debug (mapcar #'car-safe (llm-test-probe--handled-conditions frame)))
          (setq found t))))))

(defun llm-test-probe--catches-p (frame problem)
  "Return non-nil if FRAME may have a handler for the error PROBLEM."
  (let ((wanted (cons t (and (symbolp (car problem)) (get (car problem) 'error-conditions))))
        found)
    (dolist (conditions (llm-test-probe--handled-conditions frame) found)
      (dolist (name (if (proper-list-p conditions) conditions (list conditions)))
        (when (memq name wanted)
          (setq found t))))))

(defun llm-test-probe--package-may-tell-p (problem frames)
  "Return non-nil if a handler of the package in FRAMES may get hold of PROBLEM."
  (let (found)
    (dolist (frame (llm-test-probe--frames-inside frames llm-test-probe--handler-barriers) found)
      (when (and (llm-test-probe--catches-p frame problem)
                 ;; None of Emacs's own Lisp is interpreted.  A handler without a
                 ;; variable, as in `ignore-errors', never learns what the error was.
                 (if (eq (nth 1 frame) 'condition-case)
                     (car (nth 2 frame))
                   (llm-test-probe--package-function-p (nth 1 frame))))
        (setq found t)))))

(defun llm-test-probe--called-back-p (frames)
  "Return non-nil if in FRAMES a function of Emacs's Lisp has called the package."
  (let (in-package found)
    (dolist (frame (llm-test-probe--frames-inside
                    frames (cons 'funcall-interactively llm-test-probe--handler-barriers))
                   found)
      (let ((function (nth 1 frame)))
        (cond ((not (car frame)))
              ((llm-test-probe--package-function-p function) (setq in-package t))
              ((and in-package (not (subr-primitive-p (indirect-function function)))
                    (not (llm-test-probe--own-p function)))
               (setq found t)))))))

;;;; Text

(defun llm-test-probe--line-at (text position)
  "Return the line of the log's TEXT that holds POSITION, without its repeats."
  (let ((start position))
    (while (and (> start 0) (/= (aref text (1- start)) ?\n))
      (setq start (1- start)))
    (substring text start (string-match-p "\\(?: \\[[0-9]+ times]\\)?$" text start))))

(defun llm-test-probe--muting-position (printed text)
  "Return where in TEXT Emacs's C code says that it muted an error, or nil.
PRINTED is a regular expression for the start of that error."
  (or (string-match-p (concat "^Error \\(?:during redisplay\\|muted by safe_call\\): "
                              "[^\0]*? signaled " printed)
                      text)
      (string-match-p (concat "^finalizer failed: " printed) text)
      (save-match-data
        ;; These words are so common that the hook's name has to bear them out.
        (and (string-match (concat "^Error in \\([^ \n]+\\) ([^\0]*?): " printed) text)
             (let ((start (match-beginning 0))
                   (hook (intern-soft (match-string 1 text))))
               (and hook (boundp hook) (not (fboundp hook)) start))))))

(defun llm-test-probe--search-start (words text)
  "Return where in TEXT the start of WORDS stands, or nil.  The rest may be cut."
  (and (length> words 0) (string-search (substring words 0 (min (length words) 60)) text)))

(defun llm-test-probe--mention (problem frames text)
  "Return where TEXT tells of the error PROBLEM, which was signalled in FRAMES."
  (let ((print-length 20) (print-level 6))
    (or (llm-test-probe--search-start (llm-test-probe--print problem 60) text)
        (llm-test-probe--search-start (format "%s" problem) text)
        ;; Commands such as `mwheel-scroll' show the message of an error of their own.
        (let ((position (llm-test-probe--search-start (llm-test-probe--describe problem) text)))
          (and position (llm-test-probe--called-back-p frames) position)))))

(defun llm-test-probe--reporting-line (noted text)
  "Return the line of the log's TEXT that reports the signal NOTED as a fault."
  (let* ((problem (plist-get noted :problem))
         (frames (plist-get noted :frames))
         (printed (concat "(" (regexp-quote (format "%S" (car problem))) "[ )]"))
         (case-fold-search nil)
         (position
          (or (if (plist-get noted :demotable)
                  (string-match-p printed text)
                (llm-test-probe--muting-position printed text))
              (let ((mention (llm-test-probe--mention problem frames text)))
                (and mention (not (llm-test-probe--package-may-tell-p problem frames)) mention)))))
    (and position (llm-test-probe--line-at text position))))

(defun llm-test-probe--warning-reports-p (noted text frames)
  "Return non-nil if the warning TEXT reports the signal NOTED as a fault.
FRAMES are those of the warning, which may be the package's own."
  (while (and frames (not (eq (nth 1 (car frames)) 'display-warning)))
    (pop frames))
  (while (and frames (or (not (caar frames))
                         (memq (nth 1 (car frames)) '(apply display-warning lwarn warn))))
    (pop frames))
  (and (llm-test-probe--mention (plist-get noted :problem) (plist-get noted :frames) text)
       (llm-test-probe--called-back-p (plist-get noted :frames))
       (not (llm-test-probe--package-function-p (nth 1 (car frames))))))

(provide 'llm-test-probe-blame)
;;; llm-test-probe-blame.el ends here
