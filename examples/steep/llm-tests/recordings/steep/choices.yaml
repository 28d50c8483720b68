format: 3
setup: Open the list of teas with M-x steep. It has Matcha and Oolong, and the row at point is highlighted.
description: |-
  Press a and then TAB. Assam, Darjeeling and Sencha are offered, and the teas that are
  already in the list are not.
steps:
  - run-command: steep
  - send-keys: a TAB
  - check: Assam, Darjeeling and Sencha offered, not Matcha or Oolong
    in_order:
      - "Assam"
      - "Darjeeling"
      - "Sencha"
    lacks: Matcha|Oolong
    window: 1
verdict: passed
