;;; llm-test-probe-mutants.el --- The small ways to break a file  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; A mutant replaces the text of one node.  A place is a node that a counter
;; can be wrapped around, and each mutant belongs to the innermost one.

;;; Code:

(require 'llm-test-probe-evaluated "probe/llm-test-probe-evaluated")
(require 'llm-test-probe-source "probe/llm-test-probe-source")

(defconst llm-test-probe--swaps
  '((and . or) (or . and) (< . <=) (<= . <) (> . >=) (>= . >)
    (+ . -) (- . +) (1+ . 1-) (1- . 1+) (min . max) (max . min))
  "The heads of forms, each with the one that a mutant has in its place.")

(defconst llm-test-probe--predicates
  '(< <= > >= = /= eq eql equal string= string-equal string< string-lessp not null)
  "The heads of forms that are negated even where they are no test.")

(defconst llm-test-probe--binders
  '(define-key global-set-key local-set-key keymap-set keymap-global-set keymap-local-set)
  "The functions that bind a key.")

(defun llm-test-probe--text (node)
  "Return the text of NODE."
  (buffer-substring-no-properties (llm-test-probe--node-start node)
                                  (llm-test-probe--node-end node)))

(defun llm-test-probe--head (node)
  "Return the symbol that the list NODE starts with, if there is one."
  (let ((head (and node (car-safe (llm-test-probe--node-value node)))))
    (and (symbolp head) head)))

(defun llm-test-probe--definition-p (head)
  "Return non-nil if a form with HEAD defines something, and so must stay."
  (and (not (memq head llm-test-probe--binders))
       (string-match-p "\\(?:\\`\\|-\\)def\\(?:[^a]\\|al\\|ad\\)\\|\\`eval-and-compile\\'"
                       (symbol-name head))))

(defun llm-test-probe--face-p (node)
  "Return non-nil if NODE is the quoted name of a face, and is used as one."
  (pcase (llm-test-probe--node-value node)
    (`(quote ,(and name (pred symbolp) (pred facep)))
     (let ((parent (llm-test-probe--node-parent node)))
       ;; Faces such as `error' and `region' share their names with other things.
       (and (not (eq name 'default))
            (or (string-search "-" (symbol-name name))
                (and parent (string-search "face" (llm-test-probe--text parent)))))))))

(defun llm-test-probe--key-p (node)
  "Return non-nil if the string NODE names a key."
  (memq (llm-test-probe--head (llm-test-probe--node-parent node))
        `(kbd defvar-keymap define-keymap ,@llm-test-probe--binders)))

(defun llm-test-probe--keymap-edits (node)
  "Return an edit for each binding of NODE, which is a form like `define-keymap'."
  (let ((pairs (nthcdr (if (eq (llm-test-probe--head node) 'defvar-keymap) 2 1)
                       (llm-test-probe--node-children node)))
        edits)
    (while (cdr pairs)
      (pcase-let ((key (pop pairs)) (command (pop pairs)))
        (when (and (not (keywordp (llm-test-probe--node-value key)))
                   (llm-test-probe--node-value command))
          (push (list command "nil" "drop a key binding") edits))))
    (nreverse edits)))

(defun llm-test-probe--negation (node)
  "Return the edit that negates NODE."
  (let ((operand (cadr (llm-test-probe--node-children node))))
    (list node
          (if (and operand (memq (llm-test-probe--head node) '(not null)))
              (llm-test-probe--text operand)
            (format "(not %s)" (llm-test-probe--text node)))
          "negate a test")))

(defun llm-test-probe--call-edits (node)
  "Return the edits of NODE, which is a cons."
  (let* ((head (llm-test-probe--head node))
         (role (llm-test-probe--node-role node))
         (children (llm-test-probe--node-children node))
         (swap (cdr (assq head llm-test-probe--swaps)))
         (spec (and (eq head 'defface) (nth 2 children))))
    `(,@(and (or (eq role 'test) (memq head llm-test-probe--predicates))
             (list (llm-test-probe--negation node)))
      ,@(and (eq role 'statement) (not (llm-test-probe--definition-p head))
             `((,node "nil" ,(if (memq head llm-test-probe--binders)
                                 "drop a key binding"
                               "drop a form"))))
      ,@(and swap (or (nth 2 children) (memq head '(1+ 1- -)))
             `((,(car children) ,(symbol-name swap) "swap an operator")))
      ,@(and (llm-test-probe--face-p node) `((,node "'default" "change a face")))
      ,@(and spec (not (equal (llm-test-probe--node-value spec) ''((t))))
             `((,spec "'((t))" "change a face")))
      ,@(and (memq head '(defvar-keymap define-keymap)) (llm-test-probe--keymap-edits node)))))

(defun llm-test-probe--edits (node)
  "Return the edits of the evaluated NODE, each as (TARGET REPLACEMENT KIND)."
  (let ((value (llm-test-probe--node-value node)))
    (cond
     ((consp value) (llm-test-probe--call-edits node))
     ((eq (llm-test-probe--node-role node) 'test)
      (and (not (eq value t)) (list (llm-test-probe--negation node))))
     ((eq value t) `((,node "nil" "change t to nil")))
     ((and (numberp value) (string-match-p "\\`[-+]?[0-9.]+\\'" (llm-test-probe--text node)))
      `((,node ,(number-to-string (1+ value)) "add one")))
     ((and (stringp value) (eq (char-after (llm-test-probe--node-start node)) ?\")
           (not (llm-test-probe--key-p node)))
      `((,node ,(concat "\"X" (substring (llm-test-probe--text node) 1)) "change a string"))))))

(defun llm-test-probe--mutant (edit place)
  "Return the module's plist for EDIT, which is in the place with the index PLACE."
  (pcase-let* ((`(,target ,text ,kind) edit)
               (start (llm-test-probe--node-start target))
               (end (llm-test-probe--node-end target))
               ;; A symbol would run into its neighbour where a parenthesis did not.
               (gap (lambda (character)
                      (and character (memq (char-syntax character) '(?w ?_))
                           (not (eq character ?@))
                           " "))))
    (list :start (1- start) :end (1- end) :kind kind :place place
          :replacement (concat (funcall gap (char-before start)) text
                               (funcall gap (char-after end))))))

(defun llm-test-probe--place-p (node edits)
  "Return non-nil if a counter goes around the evaluated NODE, which has EDITS."
  (let ((value (llm-test-probe--node-value node)))
    (cond ((not (llm-test-probe--node-parent node)))
          ;; A macro may have looked at these before it had them evaluated.
          ((memq (car-safe value) '(function lambda)) nil)
          ((or (atom value) (eq (car value) 'quote))
           (and edits (llm-test-probe--node-alone node)))
          (t))))

(defun llm-test-probe--survey-definitions ()
  "Return a vector of the module's plists for the definitions of this buffer."
  (vconcat (mapcan (pcase-lambda (`(,name ,kind ,start ,end))
                     (unless (eq kind 'mention)
                       (list (list :name (symbol-name name) :is-function (eq kind 'function)
                                   :start (1- start) :end (1- end)))))
                   (llm-test-probe--definitions-in-buffer))))

(defun llm-test-probe--survey-buffer ()
  "Return the module's plist of the places and the mutants of this buffer's Lisp."
  (let* ((llm-test-probe--objects (make-hash-table :test #'eq))
         (llm-test-probe--cells (make-hash-table :test #'eq))
         (max-lisp-eval-depth 10000)
         (nodes (llm-test-probe--read-nodes))
         (pending (mapcar #'list nodes))
         (count 0)
         places mutants)
    (llm-test-probe--find-evaluated nodes)
    (while pending
      (pcase-let* ((`(,node . ,place) (pop pending))
                   (role (llm-test-probe--node-role node))
                   (edits (and role (llm-test-probe--edits node))))
        (when (and role (llm-test-probe--place-p node edits))
          (push (vector (1- (llm-test-probe--node-start node)) (1- (llm-test-probe--node-end node)))
                places)
          (setq place count count (1+ count)))
        (dolist (edit edits)
          (push (llm-test-probe--mutant edit place) mutants))
        (dolist (child (reverse (llm-test-probe--node-children node)))
          (push (cons child place) pending))))
    (list :text (buffer-substring-no-properties (point-min) (point-max))
          :definitions (llm-test-probe--survey-definitions)
          :places (vconcat (nreverse places))
          :mutants (vconcat (nreverse mutants)))))

(defun llm-test-probe--survey (file)
  "Return the module's plist for FILE, after loading it for its macros."
  (ignore-errors (load file nil t t))
  (with-temp-buffer
    (insert-file-contents file)
    (when (re-search-forward "[^\0-\x10ffff]" nil t)
      (error "Line %d holds a byte that is no text" (line-number-at-pos)))
    (llm-test-probe--survey-buffer)))

(provide 'llm-test-probe-mutants)
;;; llm-test-probe-mutants.el ends here
