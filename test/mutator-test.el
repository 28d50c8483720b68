;;; mutator-test.el --- Mutants change only what is evaluated  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; The mutator by itself, on small forms and on large files of Emacs's own.

;;; Code:

(require 'ert)
(require 'find-func)
(require 'llm-test-probe-mutants "probe/llm-test-probe-mutants")

(defun mutator-test-mutants (code)
  "Return each mutant of the text CODE as \"OLD>NEW\", but for dropped forms."
  (with-temp-buffer
    (insert code)
    (cl-loop for mutant across (plist-get (llm-test-probe--survey-buffer) :mutants)
             unless (equal (plist-get mutant :kind) "drop a form")
             collect (concat (substring code (plist-get mutant :start) (plist-get mutant :end))
                             ">" (plist-get mutant :replacement)))))

(defmacro mutator-test-quoting (data &rest body)
  "Evaluate BODY, and return DATA as it is."
  `(progn ,@body ',data))

(ert-deftest mutator-leaves-what-is-not-evaluated ()
  (dolist (code '("'(if a \"b\" 1)" "`(when \"a\" (< 1 2))" "[1 \"a\"]" "(f ?a ?\\() ; (+ 1 2)"
                  "(defun f (and or) \"Doc.\" (declare (indent 1)) (interactive \"sA: \") and)"
                  "(defvar v nil \"Doc.\")" "(defcustom v nil \"Doc.\" :version \"1\")"
                  "(cl-defgeneric g (x) \"Doc.\" (:documentation \"More.\"))"
                  "(define-minor-mode m \"Doc.\" :lighter nil)" "(require 'a \"b\" t)"
                  "(let ((and or) (max (f))) max)" "(pcase x ((or 1 \"a\") y) (`(+ ,a ,b) a))"
                  "(cl-case x ((or and 1) y) (t z))" "(condition-case nil (f) ((or and) (g)))"
                  "(mutator-test-quoting (+ 1 \"a\"))" "(dolist (max (f) min) (g))"
                  "(f '#1=(a . #1#))"))
    (should (equal (cons code (mutator-test-mutants code)) (list code)))))

(ert-deftest mutator-finds-what-macros-evaluate ()
  (pcase-dolist (`(,code . ,mutants)
                 '(("`(a ,(f 1) \"b\")" "1>2")
                   ("(mutator-test-quoting 1 (f 2))" "2>3")
                   ("(cl-defmethod g ((x string)) \"Doc.\" (when x (f \"a\")))"
                    "x>(not x)" "\"a\">\"Xa\"")
                   ("(cl-flet ((h (y) (unless y (f t)))) (h z))" "y>(not y)" "t>nil")
                   ("(cl-loop for x in l when (f x) collect x)" "(f x)>(not (f x))")
                   ("(defun f (a) (interactive (list (max a b))))" "max>min")
                   ("(setf (car x) 1)" "1>2")
                   ("(defun two () 2)" "2>3")
                   ("(defun f () \"a\")" "\"a\">\"Xa\"")
                   ("(defun f () \"Doc.\" \"Unused.\" (g) t)" "t>nil")
                   ("(pcase x (1 2) (_ (dolist (y z) 3)))" "2>3" "3>4")))
    (should (equal (cons code (mutator-test-mutants code)) (cons code mutants)))))

(ert-deftest mutator-changes-keys-and-faces ()
  (pcase-dolist (`(,code . ,mutants)
                 '(("(define-key m (kbd \"a\") 'f)" "(define-key m (kbd \"a\") 'f)>nil")
                   ("(define-keymap :parent p \"a\" 'f)" "'f>nil")
                   ("(propertize s 'face 'error)" "'error>'default")
                   ("(signal 'error nil)")
                   ("(defface f '((t :weight bold)) \"Doc.\")" "'((t :weight bold))>'((t))")))
    (should (equal (cons code (mutator-test-mutants code)) (cons code mutants)))))

(ert-deftest mutator-keeps-a-replacement-apart-from-its-neighbours ()
  (should (equal (mutator-test-mutants "(if(not a)b)") '("(not a)> a "))))

(defun mutator-test-replaced-p (old new part replacement)
  "Return non-nil if the form NEW is OLD with REPLACEMENT for one PART of it."
  (while (and (consp old) (consp new) (not (and (equal old part) (equal new replacement))))
    (cond ((equal (car old) (car new)) (setq old (cdr old) new (cdr new)))
          ((equal (cdr old) (cdr new)) (setq old (car old) new (car new)))
          (t (setq old nil new nil))))
  (and (equal old part) (equal new replacement) (not (equal old new))))

(defun mutator-test-check-buffer ()
  "Fail unless each mutant of this buffer reads back with one difference.
Return how many there are."
  (let* ((gc-cons-threshold 100000000)
         (mutants (append (plist-get (llm-test-probe--survey-buffer) :mutants) nil))
         (count (length mutants)))
    (goto-char (point-min))
    (while mutants
      (let* ((start (1- (point)))
             (old (read (current-buffer)))
             (text (buffer-substring (1+ start) (point))))
        (while (and mutants (< (plist-get (car mutants) :start) (1- (point))))
          (let* ((mutant (pop mutants))
                 (from (- (plist-get mutant :start) start))
                 (to (- (plist-get mutant :end) start))
                 (replacement (plist-get mutant :replacement))
                 (changed (concat (substring text 0 from) replacement (substring text to)))
                 (new (read-from-string changed)))
            (unless (and (= (cdr new) (length changed))
                         (mutator-test-replaced-p old (car new) (read (substring text from to))
                                                  (read replacement)))
              (ert-fail (list mutant changed)))))))
    count))

(ert-deftest mutator-mutants-of-large-files-read-back-with-one-difference ()
  (dolist (library '(simple files window subr dired isearch minibuffer bytecomp cl-macs package))
    (let ((source (locate-library (format "%s.el" library))))
      (unless source
        (ert-skip "This Emacs is installed without its Lisp source"))
      (unless (memq library '(simple files window subr minibuffer))
        (require library))
      (with-temp-buffer
        (insert-file-contents source)
        (should (> (mutator-test-check-buffer) 1000))))))

(provide 'mutator-test)
;;; mutator-test.el ends here
