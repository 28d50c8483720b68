;;; llm-test-probe-backtrace.el --- The child's backtraces  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; Runs in the child.  Turns the frames of an error or an interruption into
;; the calls that a maintainer wants to see, which are not the probe's.

;;; Code:

(require 'llm-test-probe-print "probe/llm-test-probe-print")

(autoload 'llm-test-probe--function-around "probe/llm-test-probe-lambdas")
(autoload 'llm-test-probe--line-of "probe/llm-test-probe-source")
(autoload 'llm-test-probe--line-of-form-before "probe/llm-test-probe-source")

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

(defvar llm-test-probe--project nil
  "The project's top folder, with a final slash.")

(defun llm-test-probe--in-project-p (file)
  "Return non-nil if FILE is in the project, and not in a hidden folder there."
  (let ((top llm-test-probe--project))
    (and file top (string-prefix-p top (concat file "/"))
         (not (string-search "/." file (1- (length top)))))))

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

(defun llm-test-probe--sources-in-hand (frames)
  "Return the source files that FRAMES are loading, the innermost first.
Each is a cons of its name and of the position up to which it has been read."
  ;; Native code leaves no frame for its call of `eval-buffer', which has the buffer.
  (let ((buffers eval-buffer-list)
        sources)
    (dolist (frame frames (nreverse sources))
      (when (eq (nth 1 frame) 'load-with-code-conversion)
        (while (and buffers (not (string-prefix-p " *load*" (or (buffer-name (car buffers)) ""))))
          (pop buffers))
        (when buffers
          (push (cons (car (nth 2 frame)) (with-current-buffer (pop buffers) (point))) sources))))))

(defun llm-test-probe--place-of-load-error (sources)
  "Return a vector of the file and the line that are to blame among SOURCES.
Those are as `llm-test-probe--sources-in-hand' gives them.  The project's own
file is preferred, since its maintainer can mend that."
  (let* ((own (delq nil (mapcar (lambda (source)
                                  (and (llm-test-probe--in-project-p (car source)) source))
                                sources)))
         (source (car (or own sources)))
         (line (and source (llm-test-probe--line-of-form-before (cdr source) (car source)))))
    (and line (vector (car source) line))))

(provide 'llm-test-probe-backtrace)
;;; llm-test-probe-backtrace.el ends here
