;;; llm-test-probe-syntax.el --- Read Lisp with its positions  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; Runs in a child that only surveys a file for mutation.  Emacs's reader
;; reads each atom, and lists are put together here, so that a cons which comes
;; out of a macro can be traced to its text.

;;; Code:

(require 'cl-lib)

(cl-defstruct (llm-test-probe--node (:copier nil))
  "The text from START to END, which reads as VALUE.
A list, or a form with a prefix such as a quote, has CHILDREN.  ROLE is nil
unless it is evaluated, and then `test', `statement' or `value'.  ALONE says
that it is known to stand by itself there, so that a wrapper changes nothing."
  start end value parent children role alone)

(defvar llm-test-probe--objects nil
  "A hash table of the nodes of conses and strings, by their values.")

(defvar llm-test-probe--cells nil
  "A hash table of the nodes in lists, by the cons that holds each as its car.")

(defconst llm-test-probe--prefixes
  '(("'" . quote) ("#'" . function) ("`" . \`) ("," . \,) (",@" . \,@))
  "The prefixes of the reader, each with the symbol that it stands for.")

(defun llm-test-probe--read-elements (node template)
  "Read the rest of the list NODE, and return its value.
TEMPLATE is non-nil inside a backquote."
  (let* ((head (list nil))
         (last head)
         children)
    (while (progn (forward-comment (buffer-size)) (not (eq (char-after) ?\))))
      (let* ((dotted (and (looking-at "\\.[][ \t\n\r(\"';`,#?]") (goto-char (1+ (point)))))
             (child (llm-test-probe--read-node node template)))
        (push child children)
        (if dotted
            (setcdr last (llm-test-probe--node-value child))
          (setq last (setcdr last (list (llm-test-probe--node-value child))))
          (puthash last child llm-test-probe--cells))))
    (forward-char)
    (setf (llm-test-probe--node-children node) (nreverse children))
    (cdr head)))

(defun llm-test-probe--read-prefixed (node symbol template)
  "Read the form after the prefix of NODE, and return it in a list with SYMBOL.
TEMPLATE is non-nil inside a backquote."
  (let* ((inside (pcase symbol ('\` t) ((or '\, '\,@) nil) (_ template)))
         (child (llm-test-probe--read-node node inside)))
    (setf (llm-test-probe--node-children node) (list child))
    (list symbol (llm-test-probe--node-value child))))

(defun llm-test-probe--read-node (parent template)
  "Read the form after point as a child of PARENT, and return its node.
TEMPLATE is non-nil inside a backquote, whose strings are data."
  (forward-comment (buffer-size))
  (let* ((node (make-llm-test-probe--node :start (point) :parent parent))
         (opening (and (looking-at "#'\\|,@\\|['`,(]")
                       (goto-char (match-end 0))
                       (match-string 0)))
         (value (pcase opening
                  ('nil (read (current-buffer)))
                  ("(" (llm-test-probe--read-elements node template))
                  (_ (llm-test-probe--read-prefixed
                      node (cdr (assoc opening llm-test-probe--prefixes)) template)))))
    (setf (llm-test-probe--node-value node) value
          (llm-test-probe--node-end node) (point))
    (when (or (and opening (consp value)) (and (stringp value) (not template) (length> value 0)))
      (puthash value node llm-test-probe--objects))
    node))

(defun llm-test-probe--read-nodes ()
  "Return the nodes of this buffer's top-level forms.
A form with circular syntax is left out, since its parts cannot be read alone."
  (set-syntax-table emacs-lisp-mode-syntax-table)
  (goto-char (point-min))
  (let (nodes)
    (while (progn (forward-comment (buffer-size)) (not (eobp)))
      (let* ((start (point))
             (end (progn (read (current-buffer)) (point))))
        (goto-char start)
        (unless (save-excursion (re-search-forward "#[0-9]+=" end t))
          (push (llm-test-probe--read-node nil nil) nodes))
        (goto-char end)))
    (nreverse nodes)))

(provide 'llm-test-probe-syntax)
;;; llm-test-probe-syntax.el ends here
