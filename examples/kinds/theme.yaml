group: theme
allow-eval: false
files:
  tea.el: |
    (defun brew () "Hot water." nil)
init: |
  (show-paren-mode -1)
  (find-file "~/tea.el")
setup: tea.el is open.
tests:
  - name: wombat
    description: |
      Run M-x load-theme and choose wombat. The buffer's background turns from the terminal's
      own to #242424, "defun" is bold in #8ac6f2, and "Hot water." is #95e454.
