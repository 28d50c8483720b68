;; Held-out regressions for the specs in examples/packages.  -*- mode: lisp-data -*-
;;
;; These are a second, model-made set, by a model that had read the specs but
;; not the recordings, for a count that the recordings were not made to fit.
;;
;; The format is that of plants.eld: an entry is (KIND GROUP SUMMARY FORM...).
;; The FORMs are evaluated with lexical binding in a fresh Emacs, before the
;; spec's `requires' and `init'.  A `regression' makes the description of the
;; test named above it untrue, and perhaps others too.

(
 ;;; magit

 ;; Violates "stage and unstage a new file".
 (regression "magit" "the Untracked files heading stays when its last file is staged"
  (require 'magit)
  (advice-add 'magit-insert-untracked-files :after
              (lambda ()
                (unless (magit-untracked-files)
                  (magit-insert-section (untracked)
                    (magit-insert-heading "Untracked files")
                    (insert "\n"))))))

 ;; Violates "log".
 (regression "magit" "a commit's diff is shown reversed, so it removes what it added"
  (require 'magit)
  (advice-add 'magit-insert-revision-diff :around
              (lambda (insert-diff)
                (let ((magit-buffer-diff-args (cons "-R" magit-buffer-diff-args)))
                  (funcall insert-diff)))))

 ;;; vertico

 ;; Violates "history comes first".
 (regression "vertico" "the last pick is listed first, but the highlight starts below it"
  (require 'vertico)
  (advice-add 'vertico--update :after
              (lambda (&rest _)
                (when (and (equal (minibuffer-contents) "")
                           (eql vertico--index 0)
                           (not vertico--lock-candidate)
                           (member (car vertico--candidates) minibuffer-history))
                  (setq vertico--index 1)))))

 ;; Violates "open a file".
 (regression "vertico" "the list of a folder that was entered lacks its first file"
  (require 'vertico)
  (advice-add 'vertico-sort-history-length-alpha :filter-return
              (lambda (sorted)
                (if (and minibuffer-completing-file-name
                         (string-match-p "[^~]/\\'" (minibuffer-contents)))
                    (cdr sorted)
                  sorted))))

 ;;; company

 ;; Violates "accept".
 (regression "company" "RET inserts the candidate and a newline too"
  (require 'company)
  (advice-add 'company-complete-selection :after (lambda () (insert "\n"))))

 ;; Violates "selection moves".
 (regression "company" "the first row keeps the selection's colour as the next one gets it"
  (require 'company)
  (advice-add 'company-fill-propertize :filter-args
              (lambda (args)
                (when (equal (car args) (car company-candidates))
                  (setf (nth 3 args) t))
                args)))

 ;;; which-key

 ;; Violates "popup".
 (regression "which-key" "the first two keys are listed with each other's commands"
  (require 'which-key)
  (advice-add 'which-key--get-bindings :filter-return
              (lambda (rows)
                (when (cdr rows)
                  (let ((first (cdar rows)))
                    (setcdr (car rows) (cdr (cadr rows)))
                    (setcdr (cadr rows) first)))
                rows)))

 ;;; org

 ;; Violates "fold".
 (regression "org" "the second TAB already shows the text of the first entry"
  (require 'org)
  (add-hook 'org-cycle-hook
            (lambda (state)
              (when (eq state 'children)
                (save-excursion
                  (outline-next-heading)
                  (if (fboundp 'org-fold-show-entry) (org-fold-show-entry) (org-show-entry)))))
            t))

 ;;; dired

 ;; Violates "rename through wdired".
 (regression "dired" "the listing stays writable after wdired has finished"
  (require 'wdired)
  (advice-add 'wdired-finish-edit :after (lambda () (setq buffer-read-only nil))))

 ;; Violates "flag and delete".
 (regression "dired" "d flags the file but leaves the cursor on its line"
  (require 'dired)
  (advice-add 'dired-flag-file-deletion :around
              (lambda (flag &rest args) (save-excursion (apply flag args))))))
