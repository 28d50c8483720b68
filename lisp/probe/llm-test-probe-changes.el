;;; llm-test-probe-changes.el --- The forms that a revision lacks  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; Runs in a child that only studies a package.  Compares the top-level forms of
;; two revisions, and finds the places whose counters tell that a change has
;; run.  For a function those are its changed parts.  For anything else they are
;; the parts of functions that name it.

;;; Code:

(require 'llm-test-probe-aim "probe/llm-test-probe-aim")
(require 'llm-test-probe-mutants "probe/llm-test-probe-mutants")

(defvar llm-test-probe--folder)
(defvar llm-test-probe--news-function)

(cl-defstruct (llm-test-probe--top (:copier nil))
  "A top-level form of the library FILE, whose text is in BUFFER from START to END.
VALUE lacks its docstrings.  SYMBOLS are those in it."
  file buffer start end value symbols)

;;;; Reading

(defun llm-test-probe--docstring-index (form)
  "Return the index of the docstring in the list FORM, if it has one."
  (let* ((head (car form))
         (index (if (memq head '(cl-defmethod cl-defgeneric))
                    (1+ (or (cl-position-if #'listp form) 0))
                  (and (symbolp head) (function-get head 'doc-string-elt t)))))
    (and (natnump index) (stringp (nth index form))
         ;; A function that has only a string returns it.
         (or (nthcdr (1+ index) form)
             (not (memq head '(cl-defmethod cl-defun defsubst defun lambda))))
         index)))

(defun llm-test-probe--without-docstring (form parts)
  "Return PARTS, which stand for the elements of FORM, but that for its docstring."
  (let ((index (llm-test-probe--docstring-index form)))
    (if index (append (seq-take parts index) (nthcdr (1+ index) parts)) parts)))

(defun llm-test-probe--without-docstrings (form)
  "Return FORM without the docstrings in it."
  (if (proper-list-p form)
      (mapcar #'llm-test-probe--without-docstrings (llm-test-probe--without-docstring form form))
    form))

(defun llm-test-probe--declares-p (form)
  "Return non-nil if FORM only tells the compiler or Customize of something."
  (pcase form
    ((or (pred atom) `(defvar ,_) `(,(or 'declare-function 'defgroup) . ,_)) t)))

(defun llm-test-probe--read-tops (file copy)
  "Return the top-level forms of the library FILE, whose text is in the file COPY."
  (with-current-buffer (generate-new-buffer " llm-test" t)
    (let ((coding-system-for-read 'utf-8-unix)
          tops)
      (insert-file-contents (expand-file-name copy llm-test-probe--folder))
      (set-syntax-table emacs-lisp-mode-syntax-table)
      ;; This comment changes what all the forms mean.
      (when (looking-at ".*-\\*-.*\\_<lexical-binding: *t")
        (push (make-llm-test-probe--top :file file :buffer (current-buffer) :start 1 :end 1
                                        :value '(lexical-binding) :symbols '(lexical-binding))
              tops))
      (while (progn (forward-comment (buffer-size)) (not (eobp)))
        (let* ((start (point))
               (form (llm-test-probe--read-top-level-form))
               (value (llm-test-probe--without-docstrings form)))
          (unless (llm-test-probe--declares-p form)
            (push (make-llm-test-probe--top
                   :file file :buffer (current-buffer) :start start :end (point) :value value
                   :symbols (delete-dups (llm-test-probe--symbols-in value)))
                  tops))))
      (nreverse tops))))

(defun llm-test-probe--top-name (top)
  "Return the symbol that the form TOP defines or is about, or else its head."
  (let ((value (llm-test-probe--top-value top)))
    (or (llm-test-probe--named-by value) (car (llm-test-probe--top-symbols top)))))

(defun llm-test-probe--top-kind (top)
  "Return the kind of the form TOP, as in `llm-test-probe--definers', or `macro'."
  (let ((value (llm-test-probe--top-value top)))
    (cond ((not (llm-test-probe--named-by value)) 'mention)
          ((memq (car value) '(defmacro cl-defmacro)) 'macro)
          (t (llm-test-probe--kind-of-form value)))))

;;;; Places

(defun llm-test-probe--top-node (top)
  "Return the node of the form TOP, in which all that is evaluated has its role."
  (with-current-buffer (llm-test-probe--top-buffer top)
    (let ((llm-test-probe--objects (make-hash-table :test #'eq))
          (llm-test-probe--cells (make-hash-table :test #'eq)))
      (goto-char (llm-test-probe--top-start top))
      (let ((node (llm-test-probe--read-node nil nil)))
        (llm-test-probe--find-evaluated (list node))
        node))))

(defun llm-test-probe--changed-nodes (node old)
  "Return the innermost nodes in NODE that hold what differs from the form OLD."
  (let* ((value (llm-test-probe--node-value node))
         (bare (lambda (own) (llm-test-probe--without-docstrings (llm-test-probe--node-value own))))
         (children (llm-test-probe--node-children node)))
    (cond ((equal (funcall bare node) old) nil)
          ((not (and (proper-list-p old) (proper-list-p value) (length= value (length children))))
           (list node))
          (t (let ((gone (copy-sequence old))
                   new nodes)
               (dolist (child (llm-test-probe--without-docstring value children))
                 (if (member (funcall bare child) gone)
                     (setq gone (cl-remove (funcall bare child) gone :test #'equal :count 1))
                   (push child new)))
               (dolist (child (nreverse new))
                 (let ((earlier (cl-member (car-safe (funcall bare child)) gone :key #'car-safe
                                           :test #'equal)))
                   (setq nodes (nconc (llm-test-probe--changed-nodes child (car earlier)) nodes)
                         gone (if earlier (cl-remove (car earlier) gone :count 1) gone))))
               ;; What has only gone or moved is a change of the list around it.
               (if (length> old (length value)) (cons node nodes) (or nodes (list node))))))))

(defun llm-test-probe--nodes-naming (node symbols)
  "Return the nodes in NODE that are one of SYMBOLS."
  (if (memq (llm-test-probe--node-value node) symbols)
      (list node)
    (mapcan (lambda (child) (llm-test-probe--nodes-naming child symbols))
            (llm-test-probe--node-children node))))

(defun llm-test-probe--countable-p (node)
  "Return non-nil if a counter can go around NODE.
One around a whole definition would tell only that it has been loaded."
  (and (llm-test-probe--node-role node) (llm-test-probe--node-parent node)
       (llm-test-probe--place-p node t)))

(defun llm-test-probe--places-of (nodes top root)
  "Return the module's vectors for the places at which NODES run.
They are in the form TOP, whose node is ROOT.  What is in no place counts as run
when the function is entered."
  (let ((entry (seq-find #'llm-test-probe--countable-p (llm-test-probe--node-children root))))
    (mapcar (lambda (node)
              (vector (llm-test-probe--top-file top) (1- (llm-test-probe--node-start node))
                      (1- (llm-test-probe--node-end node))))
            (delq nil (mapcar (lambda (node)
                                (while (and node (not (llm-test-probe--countable-p node)))
                                  (setq node (llm-test-probe--node-parent node)))
                                (or node entry))
                              nodes)))))

(defun llm-test-probe--places-naming (name tops)
  "Return the places in the functions among TOPS that name the symbol NAME.
They may name it through variables or macros."
  (let* ((naming (lambda (names)
                   (seq-filter (lambda (top)
                                 (seq-intersection names (llm-test-probe--top-symbols top) #'eq))
                               tops)))
         (names (list name)))
    (dotimes (_ 3)
      (dolist (top (funcall naming names))
        (when (memq (llm-test-probe--top-kind top) '(variable macro))
          (cl-pushnew (llm-test-probe--top-name top) names))))
    (mapcan (lambda (top)
              (when (eq (llm-test-probe--top-kind top) 'function)
                (let ((root (llm-test-probe--top-node top)))
                  (llm-test-probe--places-of (llm-test-probe--nodes-naming root names) top root))))
            (funcall naming names))))

(defun llm-test-probe--places-of-change (new old tops)
  "Return the places at which the change from the form OLD to NEW runs.
Either may be nil.  TOPS are all of today's forms."
  (let ((top (or new old)))
    (cond ((eq (llm-test-probe--top-kind top) 'mention) nil)
          ((and new (eq (llm-test-probe--top-kind new) 'function))
           (let ((root (llm-test-probe--top-node new)))
             (llm-test-probe--places-of
              (if old
                  (llm-test-probe--changed-nodes root (llm-test-probe--top-value old))
                (list root))
              new root)))
          (t (llm-test-probe--places-naming (llm-test-probe--top-name top) tops)))))

;;;; Pairing the forms

(defun llm-test-probe--without-equals (tops others)
  "Return TOPS, but for one for each of OTHERS that is equal to it."
  (let ((counts (make-hash-table :test #'equal)))
    (dolist (other others)
      (cl-incf (gethash (llm-test-probe--top-value other) counts 0)))
    (seq-filter (lambda (top) (< (cl-decf (gethash (llm-test-probe--top-value top) counts 0)) 0))
                tops)))

(defun llm-test-probe--missed-p (old tops)
  "Return non-nil if it may matter that the form OLD is not among TOPS.
A helper that nothing names any more has gone with the changes of its callers."
  (let ((name (llm-test-probe--top-name old)))
    (or (not (memq (llm-test-probe--top-kind old) '(function macro variable)))
        (memq 'interactive (llm-test-probe--top-symbols old))
        (string-suffix-p "-map" (symbol-name name))
        (seq-some (lambda (top) (memq name (llm-test-probe--top-symbols top))) tops))))

(defun llm-test-probe--pairs (tops old-tops)
  "Return (NEW . OLD) for each change from OLD-TOPS to TOPS.  Either may be nil."
  (let* ((gone (llm-test-probe--without-equals old-tops tops))
         (key (lambda (top)
                (cons (llm-test-probe--top-name top)
                      (pcase (llm-test-probe--top-kind top) ('other 'variable) ('macro 'function)
                             (kind kind)))))
         (pairs (mapcar (lambda (new)
                          (let ((old (cl-find (funcall key new) gone :key key :test #'equal)))
                            (setq gone (delq old gone))
                            (cons new old)))
                        (llm-test-probe--without-equals tops old-tops))))
    (append pairs (mapcar (lambda (old) (cons nil old))
                          (seq-filter (lambda (old) (llm-test-probe--missed-p old tops)) gone)))))

(defun llm-test-probe--successor (old old-tops tops)
  "Return the one of TOPS that is the first to have followed OLD among OLD-TOPS."
  (seq-some (lambda (later)
              (seq-find (lambda (top)
                          (and (equal (llm-test-probe--top-file top) (llm-test-probe--top-file old))
                               (equal (llm-test-probe--top-value top)
                                      (llm-test-probe--top-value later))))
                        tops))
            (cdr (memq old old-tops))))

(defun llm-test-probe--describe-change (pair tops old-tops)
  "Return the module's plist for the change PAIR from OLD-TOPS to TOPS."
  (pcase-let* ((`(,new . ,old) pair)
               (top (or new old))
               (place (or new (llm-test-probe--successor old old-tops tops)))
               (start (if place (1- (llm-test-probe--top-start place)) 0)))
    (list :file (llm-test-probe--top-file top)
          :name (symbol-name (llm-test-probe--top-name top))
          :start start
          :end (if new (1- (llm-test-probe--top-end new)) start)
          :old-text (and old (with-current-buffer (llm-test-probe--top-buffer old)
                               (buffer-substring (llm-test-probe--top-start old)
                                                 (llm-test-probe--top-end old))))
          :is-function (eq (llm-test-probe--top-kind top) 'function)
          :symbols (vconcat (mapcar #'symbol-name (llm-test-probe--top-symbols top)))
          :places (vconcat (delete-dups (ignore-errors
                                          (llm-test-probe--places-of-change new old tops)))))))

(defun llm-test-probe--take-changes (arguments)
  "Put into the next report the changes of the package with the plist ARGUMENTS.
That has its :libraries, and its :new and its :old texts.  Each text is a vector
of a library's file, and of the name of its copy in the child's folder."
  (llm-test-probe--name-package (plist-get arguments :libraries))
  ;; The package's macros tell what is evaluated, and its options are known once it has loaded.
  (mapc #'llm-test-probe--load-library (plist-get arguments :libraries))
  (let* ((signal-hook-function nil)
         (max-lisp-eval-depth 10000)
         (read (lambda (text) (llm-test-probe--read-tops (aref text 0) (aref text 1))))
         (tops (seq-mapcat read (plist-get arguments :new)))
         (old-tops (seq-mapcat read (plist-get arguments :old)))
         (pairs (llm-test-probe--pairs tops old-tops))
         (summary (lambda (top)
                    (cons (llm-test-probe--top-name top) (llm-test-probe--top-symbols top))))
         (changed (delq nil (append (mapcar #'car pairs) (mapcar #'cdr pairs))))
         (describe (lambda (pair) (llm-test-probe--describe-change pair tops old-tops)))
         (news (list :changes (vconcat (mapcar describe pairs))
                     :aim (llm-test-probe--aim (mapcar summary changed) (mapcar summary tops)))))
    (setq llm-test-probe--news-function (lambda () news))))

(provide 'llm-test-probe-changes)
;;; llm-test-probe-changes.el ends here
