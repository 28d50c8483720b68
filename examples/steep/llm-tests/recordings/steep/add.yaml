format: 3
setup: Open the list of teas with M-x steep. It has Matcha and Oolong, and the row at point is highlighted.
description: |-
  Press a. At the prompt "Add tea:", "Se" and TAB complete to Sencha. After RET it is
  listed between Matcha and Oolong, with its time, and the highlight stays on Matcha.
steps:
  - run-command: steep
  - send-keys: a S e TAB
  - check: Se completes to Sencha at the prompt
    shows: "Add tea: Sencha"
  - send-keys: RET
  - check: Sencha listed between with its time, highlight on Matcha
    rows:
      - "‸«a#Matcha         0:01     dry→»"
      - "Sencha         1:00     dry"
      - "Oolong         5:00     dry"
      - ""
    pin: styled
verdict: passed
