format: 3
setup: tea.el is open.
description: |-
  Run M-x load-theme and choose wombat. The buffer's background turns from the terminal's
  own to #242424, "defun" is bold in #8ac6f2, and "Hot water." is #95e454.
steps:
  - check: background is initially the terminal default
    plain: nil
  - send-keys: M-x load-theme RET wombat RET
  - check: "background is #242424"
    styled: nil
    style: "background #242424"
  - check: "defun is bold #8ac6f2"
    styled: defun
    style: "bold, foreground #8ac6f2"
  - check: "docstring is #95e454"
    styled: Hot water.
    style: "foreground #95e454"
verdict: passed
