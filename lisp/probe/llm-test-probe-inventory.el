;;; llm-test-probe-inventory.el --- What a package offers its users  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; Runs in the child, for exploring and for coverage.  Lists the commands, the
;; keys and the options of a package, and notes which of them are used.

;;; Code:

(require 'llm-test-probe-backtrace "probe/llm-test-probe-backtrace")
(require 'llm-test-probe-source "probe/llm-test-probe-source")

(defvar llm-test-probe--news-function)

(defconst llm-test-probe--fillers
  '(nil undefined ignore digit-argument negative-argument self-insert-command)
  "The bindings with which keymaps are filled, and which are no feature.")

(defconst llm-test-probe--mouse-pattern
  "mouse\\|wheel\\|touch\\|menu-bar\\|tool-bar\\|-line\\'\\|-fringe\\'\\|-margin\\'\\|follow-link"
  "A regular expression for the names of events that are no keys.")

(defvar llm-test-probe--package-pattern nil
  "A regular expression for the names of the package's files.")

(defvar llm-test-probe--foreign-folder nil
  "The folder of Emacs's own Lisp, unless the package may be a part of that.")

(defun llm-test-probe--package-file-p (file)
  "Return t if FILE is a file or a library of the package."
  (and (stringp file) (string-match-p llm-test-probe--package-pattern file)
       (not (and llm-test-probe--foreign-folder
                 (or (string-prefix-p llm-test-probe--foreign-folder file)
                     ;; An autoload has only the library's name.
                     (and (not (file-name-absolute-p file))
                          (string-prefix-p llm-test-probe--foreign-folder
                                           (or (locate-library file) ""))))))))

(defun llm-test-probe--name-package (libraries)
  "Take LIBRARIES, and the libraries named after them, for the package.
LIBRARIES is a vector of the module's plists.  They are known by their names,
since a build tool may have the child load a copy."
  (let ((built-in (file-name-directory (symbol-file 'when 'defun))))
    (setq llm-test-probe--package-file-function #'llm-test-probe--package-file-p
          llm-test-probe--foreign-folder built-in
          llm-test-probe--package-pattern
          (concat "\\(?:\\`\\|/\\)\\(?:"
                  (mapconcat (lambda (library) (regexp-quote (plist-get library :name)))
                             libraries "\\|")
                  "\\)\\(?:-[^/]*\\)?\\(?:\\.elc?\\(?:\\.gz\\)?\\)?\\'"))
    (mapc (lambda (library)
            (when (string-prefix-p built-in (or (plist-get library :file) built-in))
              (setq llm-test-probe--foreign-folder nil)))
          libraries)))

(defvar llm-test-probe--definitions nil
  "The `load-history' that was looked at last, and the definitions in it.")

(defun llm-test-probe--definitions ()
  "Return a list of the package's functions, and one of its variables.
Each is a cons of the symbol and of the file that defines it."
  (unless (eq (car llm-test-probe--definitions) load-history)
    (let (functions variables)
      (dolist (library load-history)
        (when (llm-test-probe--package-file-p (car library))
          (dolist (entry (cdr library))
            (cond ((symbolp entry) (push (cons entry (car library)) variables))
                  ((eq (car-safe entry) 'defun)
                   (push (cons (cdr entry) (car library)) functions))))))
      (setq llm-test-probe--definitions (list load-history functions variables))))
  (cdr llm-test-probe--definitions))

(defun llm-test-probe--keymap-of (variable)
  "Return the keymap that VARIABLE holds, or nil."
  (let ((value (and (default-boundp variable) (default-value variable))))
    (and (consp value) (keymapp value) value)))

(defun llm-test-probe--keymaps ()
  "Return the package's keymaps, each as a cons of the map and its definition."
  (delq nil (mapcar (lambda (variable)
                      (let ((map (llm-test-probe--keymap-of (car variable))))
                        (and map (cons map variable))))
                    (cadr (llm-test-probe--definitions)))))

(defun llm-test-probe--bindings (map &optional walk skipped prefix)
  "Return the keys that MAP binds, each as a cons of a vector and its binding.
WALK maps over a keymap, by default with its parents.  The prefix keymaps among
the keys of the alist SKIPPED are left out.  PREFIX leads to MAP."
  (let (bindings)
    (funcall (or walk #'map-keymap)
             (lambda (event binding)
               (let ((keys (vconcat prefix (list event))))
                 ;; A binding may be a menu item, or have a label.
                 (cond ((eq (car-safe binding) 'menu-item) (setq binding (nth 2 binding)))
                       ((stringp (car-safe binding)) (setq binding (cdr binding))))
                 (cond ((or (consp event) (eq event t) (memq binding llm-test-probe--fillers)
                            (and (symbolp event)
                                 (string-match-p llm-test-probe--mouse-pattern
                                                 (if (equal prefix [remap])
                                                     ""
                                                   (symbol-name event))))))
                       ((not (keymapp binding)) (push (cons keys binding) bindings))
                       ((not (or (assq (indirect-function binding) skipped) (length> keys 4)
                                 (autoloadp (indirect-function binding))))
                        (setq bindings (nconc (llm-test-probe--bindings binding walk skipped keys)
                                              bindings))))))
             map)
    bindings))

(defun llm-test-probe--public-p (symbol)
  "Return non-nil if SYMBOL is neither private, an old name, nor part of a menu."
  (not (or (string-search "--" (symbol-name symbol))
           (get symbol 'byte-obsolete-info) (get symbol 'byte-obsolete-variable)
           (get symbol 'transient--suffix) (eq (get symbol 'completion-predicate) #'ignore))))

(defun llm-test-probe--needs-mouse-p (command)
  "Return non-nil if COMMAND is for the mouse or for a menu."
  (let ((spec (cadr (interactive-form command))))
    (or (string-match-p "mouse\\|-menu\\'" (symbol-name command))
        (and (stringp spec) (string-match-p "^[*@^]*e" spec)))))

(defun llm-test-probe--mode-kind (command)
  "Return the module's word for the kind of mode that COMMAND is, if it is one."
  (cond ((not (string-suffix-p "-mode" (symbol-name command))) nil)
        ((boundp command) "minor")
        ((or (eq (get command 'mode-class) 'special)
             (provided-mode-derived-p command 'special-mode)
             (provided-mode-derived-p command 'comint-mode)
             (provided-mode-derived-p command 'compilation-mode))
         "special")
        ;; A function such as `turn-on-NAME-mode' has none of these.
        ((or (get command 'derived-mode-parent)
             (boundp (intern (format "%s-hook" command)))
             (boundp (intern (format "%s-map" command))))
         "major")))

(defun llm-test-probe--options ()
  "Return the definitions of the package's options, but for those of its modes."
  (delq nil (mapcar (lambda (variable)
                      (let ((symbol (car variable)))
                        (and (get symbol 'standard-value) (boundp symbol)
                             (eq symbol (indirect-variable symbol))
                             (llm-test-probe--public-p symbol)
                             (not (string-match-p "-mode\\(?:-hook\\)?\\'" (symbol-name symbol)))
                             variable)))
                    (cadr (llm-test-probe--definitions)))))

;;;; The inventory

(defun llm-test-probe--describe-definition (definition)
  "Return the module's plist for DEFINITION, a cons of a symbol and its file."
  (list :name (symbol-name (car definition)) :file (cdr definition)
        :line (llm-test-probe--line-of (car definition) (cdr definition))))

(defun llm-test-probe--list-entry-points ()
  "Return a vector of the names that have an autoload cookie in the package."
  (let ((files (delete-dups (mapcar #'cdr (car (llm-test-probe--definitions))))))
    (vconcat (mapcar #'symbol-name (mapcan #'llm-test-probe--autoloaded-in files)))))

(defun llm-test-probe--list-commands ()
  "Return a vector of the module's plists for the package's public commands."
  (vconcat (delq nil (mapcar (lambda (definition)
                               (let ((command (car definition)))
                                 (and (commandp command) (llm-test-probe--public-p command)
                                      (not (symbolp (symbol-function command)))
                                      (not (llm-test-probe--needs-mouse-p command))
                                      `(:mode ,(llm-test-probe--mode-kind command)
                                              ,@(llm-test-probe--describe-definition definition)))))
                             (car (llm-test-probe--definitions))))))

(defun llm-test-probe--list-keys ()
  "Return a vector of the module's plists for the keys in the package's keymaps."
  (let ((maps (llm-test-probe--keymaps)))
    (vconcat
     (mapcan (lambda (map)
               (mapcar (lambda (binding)
                         (list :keys (key-description (car binding))
                               :command (if (symbolp (cdr binding)) (symbol-name (cdr binding)) "")
                               :is-command (commandp (cdr binding))
                               :line (and (symbolp (cdr binding)) (not (commandp (cdr binding)))
                                          (llm-test-probe--first-mention (cdr binding) (cddr map)))
                               :map (llm-test-probe--describe-definition (cdr map))))
                       (llm-test-probe--bindings (car map) #'map-keymap-internal maps)))
             ;; Two variables may hold one keymap.
             (delete-dups (mapcar (lambda (map) (assq (car map) maps)) maps))))))

(defun llm-test-probe--load-library (library)
  "Load LIBRARY, the module's plist, and return why that failed, or nil."
  (let ((name (plist-get library :name))
        (file (plist-get library :file)))
    (condition-case problem
        (let ((load-path (append load-path
                                 (and file (list (file-name-directory file))))))
          (or (featurep (intern name)) (load name nil t))
          nil)
      (error (vector name (error-message-string problem))))))

(defun llm-test-probe--take-inventory (libraries)
  "Load the vector LIBRARIES; put what they offer into the next report."
  (llm-test-probe--name-package libraries)
  (let* ((failures (delq nil (mapcar #'llm-test-probe--load-library libraries)))
         (inventory (list :failures (vconcat failures)
                          :features (vconcat (mapcar #'symbol-name features))
                          :commands (llm-test-probe--list-commands)
                          :functions (vconcat (mapcar #'llm-test-probe--describe-definition
                                                      (car (llm-test-probe--definitions))))
                          :entry-points (llm-test-probe--list-entry-points)
                          :keys (llm-test-probe--list-keys)
                          :options (vconcat (mapcar #'llm-test-probe--describe-definition
                                                    (llm-test-probe--options))))))
    (setq llm-test-probe--news-function (lambda () inventory))))

;;;; What a test uses

(defvar llm-test-probe--used nil
  "The module's plists for the commands that have run since the last report.")

(defun llm-test-probe--note-key ()
  "Note the command that is about to run, and the key that has led to it."
  (let ((keys (if (eq this-command this-original-command)
                  (this-single-command-keys)
                (vector 'remap this-original-command))))
    (push (list :keys (key-description keys)
                :command (if (symbolp this-command) (symbol-name this-command) ""))
          llm-test-probe--used)))

(defun llm-test-probe--note-command (command &rest _)
  "Note that COMMAND is called interactively, as by \\[execute-extended-command]."
  ;; An alias counts as the command that it stands for.
  (while (and command (symbolp command))
    (push (list :keys "" :command (symbol-name command)) llm-test-probe--used)
    (setq command (symbol-function command))))

(defun llm-test-probe--note-calls (forms)
  "Note the functions that FORMS call, as an `init' calls a mode; return FORMS."
  (let ((seen (make-hash-table :test #'eq))
        (pending (list forms)))
    (while pending
      (let ((form (pop pending)))
        (when (and (proper-list-p form) (not (gethash form seen)))
          (puthash form t seen)
          (llm-test-probe--note-command (car form))
          (setq pending (append form pending))))))
  forms)

(defun llm-test-probe--changed-p (option)
  "Return non-nil if OPTION does not have its standard value in this window."
  (ignore-errors
    (not (equal (buffer-local-value option (window-buffer))
                (eval (car (get option 'standard-value)) t)))))

(defun llm-test-probe--take-uses ()
  "Return the module's plist of what has been used since the last report."
  (let (signal-hook-function changed)
    (dolist (option (llm-test-probe--options))
      (when (llm-test-probe--changed-p (car option))
        (push (symbol-name (car option)) changed)))
    (prog1 (list :calls (vconcat llm-test-probe--used) :options (vconcat changed))
      (setq llm-test-probe--used nil))))

(defun llm-test-probe--begin-coverage (libraries)
  "Report what is used of the package that has the vector LIBRARIES."
  (llm-test-probe--name-package libraries)
  (add-hook 'pre-command-hook #'llm-test-probe--note-key -90)
  (advice-add 'command-execute :before #'llm-test-probe--note-command)
  (advice-add 'llm-test-probe--read :filter-return #'llm-test-probe--note-calls)
  (setq llm-test-probe--news-function #'llm-test-probe--take-uses))

(provide 'llm-test-probe-inventory)
;;; llm-test-probe-inventory.el ends here
