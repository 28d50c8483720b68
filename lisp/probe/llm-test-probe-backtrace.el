;;; llm-test-probe-backtrace.el --- The child's backtraces  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; Runs in the child.  Turns the frames of an error or an interruption into
;; the calls that a maintainer wants to see, which are not the probe's.

;;; Code:

(require 'llm-test-probe-print "probe/llm-test-probe-print")

(autoload 'llm-test-probe--function-around "probe/llm-test-probe-lambdas")
(autoload 'llm-test-probe--line-of "probe/llm-test-probe-source")

(defconst llm-test-probe--built-in-folder (file-name-directory (symbol-file 'when))
  "The folder of Emacs's own Lisp.")

(defconst llm-test-probe--most-calls 25
  "The most calls of one backtrace.")

(defconst llm-test-probe--entries
  '(llm-test-probe--run llm-test-probe--set-up-part llm-test-probe--run-idle-timer)
  "The functions from which the probe calls a test's Lisp.")

(defvar llm-test-probe--plumbing '(ignore apply funcall eval)
  "The functions whose calls a backtrace leaves out.")

(defvar llm-test-probe--package-file-function #'ignore
  "The function that returns t for a file of the package that is explored.")

(defun llm-test-probe--own-p (function)
  "Return non-nil if FUNCTION is one of the probe's."
  (and (symbolp function) (string-prefix-p "llm-test-probe-" (symbol-name function))))

(defun llm-test-probe--describe-call (function arguments caller)
  "Return the module's plist for the call of FUNCTION with ARGUMENTS.
CALLER is the function that has made the call, if any."
  ;; Other anonymous functions have a named one near them, and the search takes time.
  (let* ((within (and (not (symbolp function)) (symbolp caller)
                      (string-match-p "\\`\\(?:nil\\|timer-event-handler\\|run-.*hook.*\\)\\'"
                                      (symbol-name caller))
                      (llm-test-probe--function-around function)))
         (named (if (symbolp function) function within))
         (file (and named (not (subr-primitive-p (indirect-function named)))
                    (symbol-file named 'defun))))
    (list :function (if (symbolp function) (symbol-name function) "lambda")
          :within (and within (symbol-name within))
          ;; The module cuts them shorter, once it has hidden any key.
          :arguments (if arguments (llm-test-probe--print arguments 400) "()")
          :file file
          :line (and file (llm-test-probe--line-of named file))
          :in-package (funcall llm-test-probe--package-file-function file))))

(defun llm-test-probe--calls (frames)
  "Return a vector of the innermost calls in FRAMES, from `backtrace-frames'."
  (let (shown calls)
    (while (and frames (< (length shown) llm-test-probe--most-calls)
                (not (memq (nth 1 (car frames)) llm-test-probe--entries)))
      (let* ((frame (pop frames))
             (function (nth 1 frame)))
        (when (and (car frame)
                   (not (memq function llm-test-probe--plumbing))
                   (not (llm-test-probe--own-p function)))
          (push frame shown))))
    (let (caller)
      (dolist (frame shown (vconcat calls))
        (push (llm-test-probe--describe-call (nth 1 frame) (nth 2 frame) caller) calls)
        (setq caller (nth 1 frame))))))

(provide 'llm-test-probe-backtrace)
;;; llm-test-probe-backtrace.el ends here
