format: 3
description: |-
  Press C-c k and pause. A popup lists the keys in alphabetical order: c for
  brew-coffee, t for brew-tea, and w for the prefix "+washing".
steps:
  - send-keys: C-c k
  - check: the popup lists c, t and w in order with their commands
    in_order:
      - "c "
      - "brew-coffee"
      - "t "
      - "brew-tea"
      - "w "
      - "+washing"
    timeout: 5
verdict: passed
