format: 3
description: |-
  Press M-x, type "display-line-numbers-m" and press TAB. The name completes
  to display-line-numbers-mode. After RET the two lines are numbered 1 and 2.
steps:
  - send-keys: M-x
  - type-text: display-line-numbers-m
  - send-keys: TAB
  - check: The name completes
    shows: M-x display-line-numbers-mode
  - send-keys: RET
  - check: The lines are numbered 1 and 2
    in_order:
      - "1 first"
      - "2 second"
verdict: passed
