group: completion
init: |
  (switch-to-buffer "work")
  (insert "first\nsecond")
tests:
  - name: command name
    description: |
      Press M-x, type "display-line-numbers-m" and press TAB. The name completes
      to display-line-numbers-mode. After RET the two lines are numbered 1 and 2.
  - name: candidates
    description: |
      Press M-x, type "transpose-s" and press TAB until a window lists the
      candidates transpose-sentences and transpose-sexps. C-g closes the window.
