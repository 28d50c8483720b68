format: 3
setup: An empty buffer is shown, and electric-pair-mode is on.
description: |-
  Type "(tea". The closing parenthesis is added. Open a new line below, and paste "(cake".
  No parenthesis is added there.
steps:
  - type-text: (tea
  - check: typing adds the parenthesis
    rows:
      - "(tea)"
  - send-keys: C-e RET
  - paste: (cake
  - check: pasting adds none
    rows:
      - "(tea)"
      - "(cake"
      - ""
verdict: passed
