format: 3
setup: Open the list of teas with M-x steep. It has Matcha and Oolong, and the row at point is highlighted.
description: Move to Oolong and press d. You are asked "Remove Oolong?". After y, only Matcha is left.
steps:
  - run-command: steep
  - send-keys: C-n d
  - check: asked to confirm
    shows: Remove Oolong?
  - send-keys: y
  - check: only Matcha is left
    rows:
      - "«a#Tea            Time     State»"
      - "‸«b#Matcha         0:01     dry→»"
      - ""
    pin: styled
verdict: passed
