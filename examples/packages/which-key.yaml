group: which-key
requires: [which-key]
init: |
  (switch-to-buffer "work")
  (setq which-key-idle-delay 0.3)
  (defun brew-tea () (interactive) (insert "Tea is served."))
  (defun brew-coffee () (interactive) (insert "Coffee is served."))
  (defun wash-cups () (interactive) (insert "The cups are clean."))
  (defun wash-pot () (interactive) (insert "The pot is clean."))
  (global-set-key (kbd "C-c k t") #'brew-tea)
  (global-set-key (kbd "C-c k c") #'brew-coffee)
  (global-set-key (kbd "C-c k w c") #'wash-cups)
  (global-set-key (kbd "C-c k w p") #'wash-pot)
  (which-key-add-key-based-replacements "C-c k w" "washing")
  (which-key-mode)
tests:
  - name: popup
    description: |
      Press C-c k and pause. A popup lists the keys in alphabetical order: c for
      brew-coffee, t for brew-tea, and w for the prefix "+washing".
  - name: run a key
    description: |
      Press C-c k, wait for the popup and press t. "Tea is served." is inserted, and the popup closes.
  - name: deeper prefix
    description: |
      Press C-c k, wait for the popup and press w. The popup now lists wash-cups and
      wash-pot, and no longer brew-tea.
  - name: quit
    description: |
      Press C-c k, wait for the popup and press C-g. The popup closes and the buffer is still empty.
