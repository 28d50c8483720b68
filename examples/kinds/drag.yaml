group: drag
allow-eval: false
init: |
  (switch-to-buffer "fruit")
  (text-mode)
  (insert "apple banana cherry")
setup: The buffer has the line "apple banana cherry".
tests:
  - name: select
    description: |
      Press the mouse on the start of "banana" and drag to the start of "cherry". While the
      button is still down, "banana" is highlighted. Release it and press C-w. The line is
      "apple cherry".
