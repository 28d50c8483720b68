;; Planted changes for the specs in examples/packages.  -*- mode: lisp-data -*-
;;
;; These plants are model-made, by a model that had read the specs but not the
;; recordings.
;;
;; An entry is (KIND GROUP SUMMARY FORM...).  The FORMs are evaluated with
;; lexical binding in a fresh Emacs, before the spec's `requires' and `init'.
;; A `regression' makes the description of the test named above it untrue, and
;; perhaps others too.  A `harmless' change leaves all of its group's true.

(
 ;;; magit

 ;; Violates "stage and unstage a new file".
 (regression "magit" "the key u does nothing"
  (require 'magit)
  (advice-add 'magit-unstage :override #'ignore))

 ;; Violates "stage a hunk and commit".
 (regression "magit" "staging one hunk stages the whole file"
  (require 'magit)
  (advice-add 'magit-apply-hunk :around
              (lambda (apply-hunk hunk &rest args)
                (if (equal args '("--cached"))
                    (magit-stage-1 "-u" (list (magit-section-parent-value hunk)))
                  (apply apply-hunk hunk args)))))

 ;; Violates "discard asks first".
 (regression "magit" "k discards without asking"
  (require 'magit)
  (setq magit-no-confirm '(discard)))

 ;; Violates "log".
 (regression "magit" "the highlight in the log stays on the first commit"
  (require 'magit)
  (advice-add 'magit-section-update-highlight :around
              (lambda (update &rest args)
                (if (derived-mode-p 'magit-log-mode)
                    (save-excursion (goto-char (point-min)) (funcall update t))
                  (apply update args)))))

 ;; Violates "stash".
 (regression "magit" "a stash is made but the unstaged changes stay"
  (require 'magit)
  (advice-add 'magit-stash-save :around
              (lambda (save message index worktree untracked &optional refresh _keep &rest more)
                (apply save message index worktree untracked refresh t more))))

 ;; Violates "refresh".
 (regression "magit" "the count of several untracked files is one too low"
  (require 'magit)
  (advice-add 'magit-insert-child-count :around
              (lambda (insert-count section)
                (let ((children (slot-value section 'children)))
                  (when (and (eq (slot-value section 'type) 'untracked) (cdr children))
                    (setf (slot-value section 'children) (cdr children)))
                  (funcall insert-count section)
                  (setf (slot-value section 'children) children)))))

 (harmless "magit" "the mode line calls the status buffer's mode Git Status"
  (require 'magit)
  (add-hook 'magit-status-mode-hook (lambda () (setq mode-name "Git Status"))))

 (harmless "magit" "section headings and branch names have other foreground colours"
  (require 'magit)
  (set-face-foreground 'magit-section-heading "magenta")
  (set-face-foreground 'magit-branch-local "red"))

 ;;; vertico

 ;; Violates "first candidates".
 (regression "vertico" "candidates of equal length are in reverse alphabetical order"
  (require 'vertico)
  (advice-add 'vertico-sort-history-length-alpha :filter-return
              (lambda (sorted)
                (let ((history (vertico--history-hash)))
                  (sort sorted (lambda (a b)
                                 (cond ((or (gethash a history) (gethash b history))
                                        (< (gethash a history 9999) (gethash b history 9999)))
                                       ((= (length a) (length b)) (string< b a))
                                       (t (< (length a) (length b))))))))))

 ;; Violates "last and first".
 (regression "vertico" "M-> stops one short of the last candidate"
  (require 'vertico)
  (advice-add 'vertico-last :after (lambda () (vertico-previous))))

 ;; Violates "narrow and pick".
 (regression "vertico" "the current candidate loses its highlight once there is input"
  (require 'vertico)
  (advice-add 'vertico--display-candidates :before
              (lambda (lines)
                (unless (equal (minibuffer-contents) "")
                  (dolist (line lines)
                    (vertico--remove-face 0 (length line) 'vertico-current line))))))

 ;; Violates "insert a candidate".
 (regression "vertico" "TAB picks the candidate and closes the prompt"
  (require 'vertico)
  (define-key vertico-map (kbd "TAB") #'vertico-exit))

 ;; Violates "keep the input".
 (regression "vertico" "M-RET picks the candidate instead of the input"
  (require 'vertico)
  (advice-add 'vertico-exit-input :override (lambda () (vertico-exit))))

 ;; Violates "history comes first".
 (regression "vertico" "the order ignores the history"
  (require 'vertico)
  (setq vertico-sort-function #'vertico-sort-length-alpha))

 (harmless "vertico" "the count is set in brackets"
  (require 'vertico)
  (setq vertico-count-format '("%-8s " . "[%s/%s]")))

 (harmless "vertico" "the prompt has another foreground colour, and C-M-n is an extra key"
  (require 'vertico)
  (set-face-foreground 'minibuffer-prompt "magenta")
  (define-key vertico-map (kbd "C-M-n") #'vertico-next))

 ;;; company

 ;; Violates "popup".
 (regression "company" "the popup is ordered by length, not alphabetically"
  (require 'company)
  (add-to-list 'company-transformers
               (lambda (words) (sort words (lambda (a b) (< (length a) (length b)))))))

 ;; Violates "accept".
 (regression "company" "RET inserts the candidate above the selected one"
  (require 'company)
  (advice-add 'company-complete-selection :before
              (lambda () (setq company-selection (max 0 (1- company-selection))))))

 ;; Violates "narrow".
 (regression "company" "the open popup keeps its stale list as more is typed"
  (require 'company)
  (advice-add 'company-calculate-candidates :around
              (lambda (calculate &rest args)
                (or company-candidates (apply calculate args)))))

 ;; Violates "common part".
 (regression "company" "TAB extends the text but closes the popup"
  (require 'company)
  (advice-add 'company-complete-common :after (lambda () (company-abort))))

 ;; Violates "abort".
 (regression "company" "C-g leaves the popup open"
  (require 'company)
  (defun company-plant-stay () (interactive))
  (define-key company-active-map (kbd "C-g") #'company-plant-stay))

 ;; Violates "selection moves".
 (regression "company" "the selection's colour stays on the first row"
  (require 'company)
  (advice-add 'company--create-lines :filter-args
              (lambda (args) (cons 0 (cdr args)))))

 (harmless "company" "the mode-line lighter is different"
  (require 'company)
  (setq company-lighter " Words"))

 (harmless "company" "the popup has a wider minimum width"
  (require 'company)
  (setq company-tooltip-minimum-width 24))

 ;;; which-key

 ;; Violates "popup".
 (regression "which-key" "the keys are in reverse alphabetical order"
  (require 'which-key)
  (setq which-key-sort-order (lambda (a b) (which-key-key-order b a))))

 ;; Violates "popup".
 (regression "which-key" "a named prefix loses its plus sign"
  (require 'which-key)
  (setq which-key-prefix-prefix ""))

 ;; Violates "run a key".
 (regression "which-key" "the popup stays after a key has run"
  (require 'which-key)
  (advice-add 'which-key--hide-popup :before-while
              (lambda () (not (eq last-input-event ?t)))))

 ;; Violates "deeper prefix".
 (regression "which-key" "a deeper prefix still shows its parent's stale list"
  (require 'which-key)
  (advice-add 'which-key--get-bindings :filter-args
              (lambda (args) (cons (seq-take (car args) 2) (cdr args)))))

 ;; Violates "deeper prefix".
 (regression "which-key" "the list for a deeper prefix lacks its last key"
  (require 'which-key)
  (advice-add 'which-key--get-bindings :around
              (lambda (get &rest args)
                (butlast (apply get args) (if (> (length (car args)) 2) 1 0)))))

 ;; Violates "quit".
 (regression "which-key" "C-g closes the popup but leaves a stray k in the buffer"
  (require 'which-key)
  (let (open)
    (advice-add 'which-key--show-page :after (lambda (&rest _) (setq open t)))
    (advice-add 'which-key--hide-popup :after
                (lambda ()
                  (when (and open (memq this-command '(nil undefined keyboard-quit)))
                    (with-current-buffer (window-buffer) (insert "k")))
                  (setq open nil)))))

 (harmless "which-key" "the separator between key and command is different"
  (require 'which-key)
  (setq which-key-separator " => "))

 (harmless "which-key" "the lighter and the keys' foreground colour are different"
  (require 'which-key)
  (setq which-key-lighter " Keys")
  (set-face-foreground 'which-key-key-face "red"))

 ;;; org

 ;; Violates "fold".
 (regression "org" "an error in a hook stops the third TAB from showing the text"
  (require 'org)
  (add-hook (if (boundp 'org-cycle-pre-hook) 'org-cycle-pre-hook 'org-pre-cycle-hook)
            (lambda (state)
              (when (eq state 'subtree)
                (signal 'wrong-type-argument (list 'stringp state))))))

 ;; Violates "refile".
 (regression "org" "a refiled entry lands first under its target, not last"
  (require 'org)
  (setq org-reverse-note-order t))

 ;; Violates "todo states".
 (regression "org" "DONE cycles back to TODO instead of to no keyword"
  (require 'org)
  (advice-add 'org-todo :filter-args
              (lambda (args)
                (if (and (not (car args)) (org-entry-is-done-p)) '("TODO") args))))

 ;; Violates "move a subtree".
 (regression "org" "the cursor stays behind when a subtree moves down"
  (require 'org)
  (advice-add 'org-move-subtree-down :around
              (lambda (move &rest args)
                (let ((start (line-beginning-position)))
                  (apply move args)
                  (goto-char start)))))

 ;; Violates "checkbox".
 (regression "org" "the heading's count is stale after a box is ticked"
  (require 'org)
  (advice-add 'org-update-checkbox-count-maybe :override #'ignore))

 ;; Violates "table".
 (regression "org" "a table's first row is padded one column short"
  (require 'org)
  (require 'org-table)
  (advice-add 'org-table-align :after
              (lambda (&rest _)
                (save-excursion
                  (goto-char (org-table-begin))
                  (when (search-forward "  |" (line-end-position) t)
                    (delete-region (- (point) 2) (1- (point))))))))

 (harmless "org" "the messages about folding are reworded"
  (require 'org)
  (add-hook 'org-cycle-hook
            (lambda (state)
              (when (memq state '(folded children subtree))
                (message "Outline view: %s" state)))))

 (harmless "org" "headings have other foreground colours"
  (require 'org)
  (set-face-foreground 'org-level-1 "magenta")
  (set-face-foreground 'org-level-2 "cyan"))

 ;;; dired

 ;; Violates "rename through wdired".
 (regression "dired" "wdired lists the new name but leaves the old file on disk too"
  (require 'wdired)
  (require 'dired-aux)
  (let (renames)
    (advice-add 'dired-rename-file :after
                (lambda (old new &rest _) (push (list new old) renames)))
    (advice-add 'wdired-finish-edit :around
                (lambda (finish)
                  (setq renames nil)
                  (funcall finish)
                  (dolist (pair renames) (apply #'copy-file pair))))))

 ;; Violates "flag and delete".
 (regression "dired" "x deletes without asking"
  (require 'dired)
  (setq dired-deletion-confirmer (lambda (&rest _) t)))

 ;; Violates "mark by regexp".
 (regression "dired" "U leaves the last mark in place"
  (require 'dired)
  (advice-add 'dired-unmark-all-marks :around
              (lambda (unmark)
                (save-excursion
                  (goto-char (point-max))
                  (let ((marked (re-search-backward "^\\*" nil t)))
                    (funcall unmark)
                    (when marked (goto-char marked) (dired-mark 1)))))))

 ;; Violates "enter and leave a folder".
 (regression "dired" "^ leaves the cursor one line above the folder"
  (require 'dired)
  (advice-add 'dired-up-directory :after (lambda (&rest _) (dired-previous-line 1))))

 ;; Violates "copy".
 (regression "dired" "a copy is not listed until a refresh"
  (require 'dired-aux)
  (advice-add 'dired-add-file :override #'ignore))

 ;; Violates "hide details".
 (regression "dired" "a second ( does not bring the details back"
  (require 'dired)
  (define-key dired-mode-map "("
    (lambda () (interactive) (dired-hide-details-mode 1))))

 (harmless "dired" "folders and marked files have other foreground colours"
  (require 'dired)
  (set-face-foreground 'dired-directory "green")
  (set-face-foreground 'dired-marked "cyan"))

 (harmless "dired" "a header line shows a hint"
  (require 'dired)
  (add-hook 'dired-mode-hook
            (lambda () (setq header-line-format "Press ? for a summary of the keys")))))
