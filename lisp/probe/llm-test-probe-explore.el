;;; llm-test-probe-explore.el --- What a user could do now  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; Runs in the child, while a package is explored.  Each report tells what
;; Emacs is reading, and which of the package's keys and commands apply.

;;; Code:

(require 'llm-test-probe-counters "probe/llm-test-probe-counters")
(require 'llm-test-probe-frames "probe/llm-test-probe-frames")
(require 'llm-test-probe-inventory "probe/llm-test-probe-inventory")
(require 'llm-test-probe-trial "probe/llm-test-probe-trial")
(require 'llm-test-probe-wire "probe/llm-test-probe-wire")

(defvar llm-test-probe--news-function)
(defvar llm-test-probe--pause)

(defconst llm-test-probe--outside-openers
  '(browse-url compose-mail package-install package-refresh-contents url-retrieve
               url-retrieve-synchronously)
  "The functions that open a browser, mail or the network, or that install.")

(defconst llm-test-probe--most-candidates 12
  "The most candidates of a prompt that are reported.")

(defconst llm-test-probe--longest-text 8000
  "The most characters of a buffer whose text is reported.")

(defvar llm-test-probe--avoided nil
  "The commands that must not run.")

(defvar llm-test-probe--undefined nil
  "The symbols that the package's keymaps have, and that were no commands at first.")

(defvar llm-test-probe--text-told nil
  "The buffer whose text was reported last, and its count of changes then.")

(defvar llm-test-probe--walked (make-hash-table :test #'eq)
  "The package's count of functions, and its keys, for each keymap that was active.")

(defvar llm-test-probe--offered-for nil
  "The list of what the package's keys depended on when they were last reported.")

(defvar llm-test-probe--prompt nil
  "The last prompt's text and its table, and then its candidates.")

;;;; Keys

(defun llm-test-probe--package-command-p (binding commands)
  "Return non-nil if BINDING is in the table COMMANDS, or autoloads the package."
  (and (symbolp binding)
       (or (gethash binding commands) (memq binding llm-test-probe--undefined)
           (and (autoloadp (symbol-function binding))
                (llm-test-probe--package-file-p (cadr (symbol-function binding)))))))

(defun llm-test-probe--describe-key (binding)
  "Return (KEYS COMMAND . DESCRIPTION) for BINDING, unless it takes the mouse.
DESCRIPTION is the module's vector of the keys and of the command."
  (let* ((keys (if (eq (aref (car binding) 0) 'remap)
                   (where-is-internal (aref (car binding) 1) global-map t nil t)
                 (car binding)))
         (command (cdr binding)))
    (and keys (not (and (symbolp command) (llm-test-probe--needs-mouse-p command)))
         `(,keys ,command . [,(key-description keys)
                             ,(if (symbolp command) (symbol-name command) "")]))))

(defun llm-test-probe--package-keys (map)
  "Return the keys in MAP that run the package's commands, each described."
  (let ((commands (make-hash-table :test #'eq))
        (is-own (assq map (llm-test-probe--keymaps))))
    (dolist (definition (car (llm-test-probe--definitions)))
      (puthash (car definition) t commands))
    (delq nil (mapcar (lambda (binding)
                        (and (if (symbolp (cdr binding))
                                 (llm-test-probe--package-command-p (cdr binding) commands)
                               is-own)
                             (llm-test-probe--describe-key binding)))
                      (llm-test-probe--bindings map)))))

(defun llm-test-probe--active-keys (maps)
  "Return a vector of the keys in the active MAPS that run the package's commands."
  (let ((count (length (car (llm-test-probe--definitions))))
        active)
    (dolist (map maps (vconcat active))
      ;; A library of the package that has loaded since may have bound more.
      (unless (eq count (car (gethash map llm-test-probe--walked)))
        (puthash map (cons count (llm-test-probe--package-keys map)) llm-test-probe--walked))
      (pcase-dolist (`(,keys ,command . ,description) (cdr (gethash map llm-test-probe--walked)))
        (when (eq (key-binding keys) command)
          (push description active))))))

(defun llm-test-probe--major-modes ()
  "Return a vector of the names of this buffer's major mode and of its parents."
  (let ((mode major-mode)
        names)
    (while (and mode (not (member (symbol-name mode) names)))
      (push (symbol-name mode) names)
      (setq mode (get mode 'derived-mode-parent)))
    (vconcat names)))

(defun llm-test-probe--offers ()
  "Return the module's plist of the package's keys and commands, if those are new."
  (let* ((maps (current-active-maps t (point)))
         (grounds `(,major-mode ,load-history ,@maps))
         (known llm-test-probe--offered-for))
    (setq llm-test-probe--offered-for grounds)
    (while (and grounds (eq (car grounds) (car known)))
      (pop grounds)
      (pop known))
    (when (or grounds known)
      (let (commands in-mode)
        (dolist (definition (car (llm-test-probe--definitions)))
          (let* ((command (car definition))
                 (modes (and (commandp command) (command-modes command))))
            (when (or (derived-mode-p command) (memq command local-minor-modes)
                      (memq command global-minor-modes))
              (setq in-mode t))
            (when (and (commandp command)
                       (or (not modes) (apply #'derived-mode-p modes)
                           (delq nil (mapcar (lambda (mode) (memq mode local-minor-modes)) modes))))
              (push (symbol-name command) commands))))
        (list :keys (llm-test-probe--active-keys maps) :commands (vconcat commands)
              :is-in-mode in-mode :major-modes (llm-test-probe--major-modes))))))

;;;; What Emacs reads

(defun llm-test-probe--reader ()
  "Return the module's word for what Emacs is reading."
  (let (calls)
    (mapbacktrace (lambda (_evaluated function &rest _) (push function calls)))
    (setq calls (nreverse calls))
    (let ((prompt (delq nil (mapcar (lambda (call)
                                      (car (memq call '(y-or-n-p read-char-from-minibuffer
                                                                 read-answer yes-or-no-p))))
                                    calls))))
      (while (and calls (not (memq (car calls)
                                   '(read-event read-char read-char-exclusive read-key-sequence
                                                read-key-sequence-vector read-from-minibuffer
                                                read-string yes-or-no-p recursive-edit))))
        (pop calls))
      (cond ((and (memq (car calls) '(read-event read-char read-char-exclusive read-key-sequence
                                                 read-key-sequence-vector))
                  (not llm-test-probe--pause))
             "key")
            ((not (minibufferp)) "command")
            ((eq (car prompt) 'yes-or-no-p) "yes-or-no")
            (prompt "key")
            (minibuffer-completing-file-name "file")
            (t "text")))))

(defun llm-test-probe--candidates ()
  "Return a vector of some of the candidates of this prompt, spread over all."
  (let ((prompt (list (minibuffer-prompt) minibuffer-completion-table)))
    (unless (and (equal (car prompt) (caar llm-test-probe--prompt))
                 (eq (cadr prompt) (cadar llm-test-probe--prompt)))
      (let* ((all (sort (copy-sequence
                         (ignore-errors (all-completions "" minibuffer-completion-table
                                                         minibuffer-completion-predicate)))
                        #'string<))
             (stride (1+ (/ (length all) llm-test-probe--most-candidates)))
             chosen)
        (while all
          (push (substring-no-properties (car all)) chosen)
          (setq all (nthcdr stride all)))
        (setq llm-test-probe--prompt (cons prompt (vconcat chosen)))))
    (cdr llm-test-probe--prompt)))

(defun llm-test-probe--ordinary-text-p ()
  "Return t if this buffer holds text that a user edits freely.
A special buffer does once it has become writable, as under Wdired."
  (not (or buffer-read-only (minibufferp) (get-buffer-process (current-buffer)))))

(defun llm-test-probe--new-text ()
  "Return the start of this buffer's text, unless that has been reported as it is."
  (let ((version (cons (current-buffer) (buffer-chars-modified-tick))))
    (unless (equal version llm-test-probe--text-told)
      (setq llm-test-probe--text-told version)
      (save-restriction
        (widen)
        (buffer-substring-no-properties
         (point-min) (min (point-max) llm-test-probe--longest-text))))))

(defun llm-test-probe--situation ()
  "Return the module's plist of what a user could do now."
  (with-current-buffer (window-buffer)
    (let* ((signal-hook-function nil)
           (reader (llm-test-probe--reader)))
      (list :reader reader
            :depth (recursion-depth)
            :buffer (buffer-name)
            :is-text (llm-test-probe--ordinary-text-p)
            :narrowing (and (buffer-narrowed-p) (vector (1- (point-min)) (1- (point-max))))
            :changes (buffer-chars-modified-tick)
            :text (and buffer-file-name (llm-test-probe--new-text))
            :reached (llm-test-probe--take-counts)
            :point (1- (point))
            :mark (and mark-active (mark t) (1- (mark t)))
            :candidates (and (equal reader "text") minibuffer-completion-table
                             (llm-test-probe--candidates))
            :offers (ignore-errors (llm-test-probe--offers))))))

;;;; Whom to blame for the end

(defun llm-test-probe--note-suspect (function &rest _)
  "Leave the name and the file of FUNCTION for the module, if it is the package's.
An Emacs that has ended, or that cannot be interrupted, sends no report."
  (let ((file (and (symbolp function)
                   (if (autoloadp (symbol-function function))
                       (locate-library (cadr (symbol-function function)))
                     (cdr (assq function (car (llm-test-probe--definitions))))))))
    (when (llm-test-probe--package-file-p file)
      (llm-test-probe--write (llm-test-probe--json
                              (llm-test-probe--describe-definition (cons function file)))
                             (expand-file-name "suspect" llm-test-probe--folder)))))

(defun llm-test-probe--note-who-exits ()
  "Note the package's innermost function that is at work, as Emacs exits."
  (dolist (frame (reverse (backtrace-frames)))
    (llm-test-probe--note-suspect (nth 1 frame))))

;;;; Starting

(defun llm-test-probe--refuse (&rest _)
  "Stand in for what must not be done while exploring."
  (user-error "Not while llm-test explores"))

(defun llm-test-probe--keep-last-frame (delete-frame &optional frame force)
  "Call DELETE-FRAME with FRAME and FORCE, unless a user's Emacs would refuse.
The child is a daemon, which has one more frame than its user sees."
  (let* ((doomed (or frame (selected-frame)))
         (is-its-peer (lambda (other)
                        (and (not (frame-parent other))
                             (eq (frame-terminal other) (frame-terminal doomed))))))
    (when (and (frame-live-p doomed) (equal (filtered-frame-list is-its-peer) (list doomed)))
      (error "Attempt to delete the sole visible or iconified frame")))
  (funcall delete-frame frame force))

(defun llm-test-probe--guard (command &rest _)
  "Refuse to run COMMAND if it is to be avoided, whatever key has led to it."
  (when (memq command llm-test-probe--avoided)
    (llm-test-probe--refuse)))

(defun llm-test-probe--begin-exploring (settings)
  "Prepare the child for an exploration with the module's plist SETTINGS."
  (llm-test-probe--name-package (plist-get settings :libraries))
  ;; An error below `eval' is that of the user's text, so the module must see those calls.
  (setq llm-test-probe--plumbing (remq 'eval llm-test-probe--plumbing))
  (setq llm-test-probe--avoided (mapcar #'intern (plist-get settings :avoided))
        llm-test-probe--omits-lines (plist-get settings :omits-lines)
        llm-test-probe--undefined (mapcar #'intern (plist-get settings :undefined)))
  (advice-add 'command-execute :before #'llm-test-probe--note-suspect)
  (unless (memq 'daemon llm-test-probe--traits)
    (llm-test-probe--replace-primitive
     'delete-frame
     (apply-partially #'llm-test-probe--keep-last-frame (symbol-function 'delete-frame))))
  (add-hook 'kill-emacs-hook #'llm-test-probe--note-who-exits -100)
  (when llm-test-probe--avoided
    (advice-add 'command-execute :before #'llm-test-probe--guard))
  (dolist (opener llm-test-probe--outside-openers)
    (advice-add opener :override #'llm-test-probe--refuse))
  (when (plist-get settings :tells-situation)
    (setq llm-test-probe--news-function #'llm-test-probe--situation)))

(provide 'llm-test-probe-explore)
;;; llm-test-probe-explore.el ends here
