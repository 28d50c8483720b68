group: paste
allow-eval: false
init: |
  (switch-to-buffer "draft")
  (text-mode)
  (electric-pair-mode 1)
setup: An empty buffer is shown, and electric-pair-mode is on.
tests:
  - name: is not typing
    description: |
      Type "(tea". The closing parenthesis is added. Open a new line below, and paste "(cake".
      No parenthesis is added there.
