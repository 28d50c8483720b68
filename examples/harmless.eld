;; Changes that leave every description in packages/ true.  -*- mode: lisp-data -*-
;;
;; They are model-made, by a model that had read the specs but not the recordings.
;; An entry is (GROUP SUMMARY FORM...), and its forms are the child's :init-forms.

(
 ("magit" "the mode line calls the status buffer's mode Git Status"
  (require 'magit)
  (add-hook 'magit-status-mode-hook (lambda () (setq mode-name "Git Status"))))

 ("magit" "section headings and branch names have other foreground colours"
  (require 'magit)
  (set-face-foreground 'magit-section-heading "magenta")
  (set-face-foreground 'magit-branch-local "red"))

 ("vertico" "the count is set in brackets"
  (require 'vertico)
  (setq vertico-count-format '("%-8s " . "[%s/%s]")))

 ("vertico" "the prompt has another foreground colour, and C-M-n is an extra key"
  (require 'vertico)
  (set-face-foreground 'minibuffer-prompt "magenta")
  (define-key vertico-map (kbd "C-M-n") #'vertico-next))

 ("company" "the mode-line lighter is different"
  (require 'company)
  (setq company-lighter " Words"))

 ("company" "the popup has a wider minimum width"
  (require 'company)
  (setq company-tooltip-minimum-width 24))

 ("which-key" "the separator between key and command is different"
  (require 'which-key)
  (setq which-key-separator " => "))

 ("which-key" "the lighter and the keys' foreground colour are different"
  (require 'which-key)
  (setq which-key-lighter " Keys")
  (set-face-foreground 'which-key-key-face "red"))

 ("org" "the messages about folding are reworded"
  (require 'org)
  (add-hook 'org-cycle-hook
            (lambda (state)
              (when (memq state '(folded children subtree))
                (message "Outline view: %s" state)))))

 ("org" "headings have other foreground colours"
  (require 'org)
  (set-face-foreground 'org-level-1 "magenta")
  (set-face-foreground 'org-level-2 "cyan"))

 ("dired" "folders and marked files have other foreground colours"
  (require 'dired)
  (set-face-foreground 'dired-directory "green")
  (set-face-foreground 'dired-marked "cyan"))

 ("dired" "a header line shows a hint"
  (require 'dired)
  (add-hook 'dired-mode-hook
            (lambda () (setq header-line-format "Press ? for a summary of the keys")))))
