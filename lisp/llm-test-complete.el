;;; llm-test-complete.el --- Complete keys in specs and scripts  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; The keys come from the JSON Schemas that other editors use too.  A file is
;; seldom valid while a key is typed, so its indentation tells where point is.

;;; Code:

(require 'json)
(require 'llm-test-specs)

(defvar llm-test--schemas nil
  "An alist of the schemas that have been read, by their names.")

(defun llm-test--schema-part (name &rest path)
  "Return the alist that the symbols of PATH lead to in the schema NAME."
  (let ((file (expand-file-name (format "schemas/%s.schema.json" name)
                                (llm-test--source-directory)))
        (json-object-type 'alist) (json-key-type 'symbol))
    (unless (assq name llm-test--schemas)
      (push (cons name (json-read-file file)) llm-test--schemas))
    (seq-reduce (lambda (part key) (alist-get key part)) path (alist-get name llm-test--schemas))))

(defun llm-test--enclosing-keys (column)
  "Return the keys around a key of this line at COLUMN, the innermost first.
Of a list's item, the first key is among them."
  (save-excursion
    (let (keys)
      (while (and (> column 0) (zerop (forward-line -1)))
        (when (looking-at "\\( *\\)\\(- +\\)?\\([^ #\n][^:\n]*\\)")
          (let ((dash (length (match-string 1)))
                (start (- (match-beginning 3) (point)))
                (key (match-string-no-properties 3)))
            (cond ((and (match-beginning 2) (<= start column))
                   ;; A list may be indented no more than its own key.
                   (setq keys (cons (if (= start column) (list key) key) keys) column (1+ dash)))
                  ((< start column) (setq keys (cons key keys) column start))))))
      (nreverse keys))))

(defun llm-test--keys-of-script (around starts-item)
  "Return the properties that can stand inside the keys AROUND, in a script.
STARTS-ITEM says that the key is the first of a list's item."
  (let ((steps (llm-test--schema-part 'script '$defs)))
    (pcase around
      ('() (llm-test--schema-part 'script 'properties))
      ('("steps") (and starts-item steps))
      (`((,tool) "steps")
       (let ((name (intern tool)))
         (assq-delete-all name (copy-alist (alist-get 'properties (alist-get name steps)))))))))

(defun llm-test--keys-of-spec (around)
  "Return the properties that can stand inside the keys AROUND, in a spec."
  (pcase around
    ('() (llm-test--schema-part 'spec 'properties))
    (`(,_ "variants") (llm-test--schema-part 'spec '$defs 'variant 'properties))
    ((or '("tests") `((,_) "tests")) (llm-test--schema-part 'spec '$defs 'test 'properties))))

(defun llm-test-complete-key ()
  "Offer the keys or the tools that can stand at point, in a spec or a script.
This is a function for `completion-at-point-functions'."
  (when (looking-back "^\\( *\\)\\(- +\\)?\\([a-z_-]*\\)" (line-beginning-position))
    (let* ((start (match-beginning 3))
           (starts-item (match-beginning 2))
           (around (llm-test--enclosing-keys (+ (length (match-string 1)) (if starts-item 1 0))))
           (properties (if (llm-test--script-folder (or buffer-file-name ""))
                           (llm-test--keys-of-script around starts-item)
                         (llm-test--keys-of-spec around)))
           (meaning (lambda (key) (alist-get 'description (alist-get (intern key) properties)))))
      (when properties
        (list start (+ (point) (save-excursion (skip-chars-forward "a-z_-")))
              (mapcar (lambda (property) (symbol-name (car property))) properties)
              :exclusive 'no
              :annotation-function (lambda (key) (concat "  " (funcall meaning key)))
              :exit-function (lambda (_key status)
                               (when (and (eq status 'finished) (not (eq (char-after) ?:)))
                                 (insert ": "))))))))

(provide 'llm-test-complete)
;;; llm-test-complete.el ends here
