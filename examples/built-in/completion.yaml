group: completion
init: (switch-to-buffer "work")
tests:
  - name: command name
    description: |
      Press M-x, type "display-line-numbers-m" and press TAB. The name completes
      to display-line-numbers-mode. After RET the buffer shows line number 1.
  - name: candidates
    description: |
      Press M-x, type "transpose-s" and press TAB until a window lists the
      candidates transpose-sentences and transpose-sexps. C-g closes the window.
