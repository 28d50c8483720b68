;;; llm-test-setting.el --- Define a setting, and read its value  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; A setting has a Lisp variable, an environment variable or both.  A variable
;; that the user has set beats the environment, and an option of the command beats
;; both.  The value is checked each time that it is read.  llm-test-settings.el has
;; the table of all settings.

;;; Code:

(require 'seq)
(require 'subr-x)

(defvar llm-test--settings nil
  "An alist of each setting's name and its plist, in the order of the manual.
The name is that of the Lisp variable, or else of the environment variable.")

(defvar llm-test--options nil
  "An alist of the command's options for settings, such as \"--jobs\", and values.")

(defconst llm-test--switch-words
  '((t "1" "t" "true" "yes" "on") (nil "0" "nil" "false" "no" "off"))
  "The words that turn a setting on, and those that turn it off.")

;;;; Defining

(defun llm-test--initialize-option (option default)
  "Give OPTION the value of the form DEFAULT, and notice when a user sets it.
Setting it to its default must beat the environment too."
  (if (default-boundp option)
      (unless (get option 'llm-test--set) (put option 'llm-test--set (list t)))
    (set-default option (eval default t))
    (put option 'llm-test--set (list nil)))
  (add-variable-watcher option #'llm-test--note-setting))

(defun llm-test--note-setting (option _value operation _where)
  "Keep, for each binding of OPTION, whether it was set.  OPERATION is the change."
  (pcase operation
    ('let (push t (get option 'llm-test--set)))
    ('unlet (when (cdr (get option 'llm-test--set)) (pop (get option 'llm-test--set))))
    ('set (setcar (get option 'llm-test--set) t))))

(eval-and-compile
  (defun llm-test--custom-type (kind)
    "Return the type for `defcustom' of a setting of KIND."
    (pcase kind
      ('(choice t nil) 'boolean)
      (`(choice . ,values) `(choice ,@(mapcar (lambda (value) `(const ,value)) values)))
      (`(number ,low . ,_) `(choice ,(if (integerp low) 'integer 'number) (const nil)))
      ('text '(choice string (const nil)))
      ('list '(repeat string))
      ('provider '(choice (const nil) string sexp)))))

(defmacro llm-test--define-setting (name meaning &rest plist)
  "Define the setting NAME, which is a symbol if it has a Lisp variable.
MEANING is Markdown, for the manual and for the variable.  PLIST has:
:environment  the environment variable, if NAME is a symbol and there is one.
:kind         `text', `list', `provider', (choice VALUE...), or
              (number LOW HIGH WORD...), which must be whole if LOW is.
:default      a form for the default.
:shown        the default in the manual's words, if it needs some.
:topic        the module's word for the commands that have it as an option.
:risky        non-nil if a file's local variables must not set it unasked."
  (declare (indent 1))
  (let ((plist `(:meaning ,meaning ,@(and (stringp name) `(:environment ,name)) ,@plist))
        (words (replace-regexp-in-string "\\[\\([^]]*\\)]([^)]*)" "\\1" meaning)))
    `(progn
       (add-to-list 'llm-test--settings '(,name ,@plist) t)
       ,(when (symbolp name)
          `(defcustom ,name ,(plist-get plist :default)
             ,(concat (replace-regexp-in-string "`\\([^`]*\\)`" "`\\1'" words)
                      (when-let* ((variable (plist-get plist :environment)))
                        (format "\nUnless you set this, the variable %s decides." variable)))
             :type ',(llm-test--custom-type (plist-get plist :kind))
             :group 'llm-test
             :risky ,(plist-get plist :risky)
             :initialize #'llm-test--initialize-option)))))

;;;; Reading

(defun llm-test--getenv (name)
  "Return the environment variable NAME, unless it is blank."
  (let ((value (string-trim (or (getenv name) ""))))
    (and (not (string-empty-p value)) value)))

(defun llm-test--option-for (variable)
  "Return the command's option for the environment VARIABLE."
  (concat "--" (string-replace "_" "-" (downcase (string-remove-prefix "LLM_TEST_" variable)))))

(defun llm-test--setting-origin (name)
  "Return the option, or the Lisp or environment variable, that gives setting NAME.
Return nil if the user has set none."
  (let ((variable (plist-get (cdr (assoc name llm-test--settings)) :environment)))
    (cond ((and variable llm-test--options
                (car (assoc (llm-test--option-for variable) llm-test--options))))
          ((and (symbolp name) (car (get name 'llm-test--set))) name)
          ((and variable (llm-test--getenv variable)) variable))))

(defun llm-test--words-for (value)
  "Return the words by which a user may choose VALUE, the usual one first."
  (or (alist-get value llm-test--switch-words) (list (symbol-name value))))

(defun llm-test--checked (origin given kind default)
  "Return GIVEN, which ORIGIN has, as a value of KIND, or else signal.
DEFAULT is the setting's."
  (let* ((word (downcase (format "%s" given)))
         (named (lambda (values)
                  (seq-filter (lambda (value) (member word (llm-test--words-for value))) values)))
         (refuse (lambda (wanted) (user-error "%s is %S, but must be %s" origin given wanted))))
    (pcase kind
      ('provider given)
      ('text (if (string-or-null-p given) given (funcall refuse "a string")))
      ('list (cond ((stringp given) (split-string given "," t "[ \t]+"))
                   ((and (proper-list-p given) (seq-every-p #'stringp given)) given)
                   (t (funcall refuse "a list of strings"))))
      (`(choice . ,values)
       (cond ((funcall named values) (car (funcall named values)))
             ((equal word "nil") default)
             (t (funcall refuse (concat "one of " (mapconcat (lambda (value)
                                                               (car (llm-test--words-for value)))
                                                             values ", "))))))
      (`(number ,low ,high . ,words)
       (let ((number (if (and (stringp origin) (string-match-p "\\`[0-9]*\\.?[0-9]+\\'" given))
                         (string-to-number given)
                       given)))
         (cond ((funcall named words) (car (funcall named words)))
               ((not (or number default)) nil)
               ((and (if (integerp low) (integerp number) (numberp number)) (<= low number high))
                number)
               (t (funcall refuse (format "a %snumber from %s to %s"
                                          (if (integerp low) "whole " "") low high)))))))))

(defun llm-test--setting (name)
  "Return the value of the setting NAME.  Signal a `user-error' for a wrong one."
  (let* ((plist (cdr (or (assoc name llm-test--settings) (error "There is no setting %s" name))))
         (origin (or (llm-test--setting-origin name) (and (symbolp name) name)))
         (default (eval (plist-get plist :default) t)))
    (if origin
        (llm-test--checked origin (cond ((symbolp origin) (symbol-value origin))
                                        ((cdr (assoc origin llm-test--options)))
                                        (t (llm-test--getenv origin)))
                           (plist-get plist :kind) default)
      default)))

(provide 'llm-test-setting)
;;; llm-test-setting.el ends here
