format: 3
setup: Open the list of teas with M-x steep. It has Matcha and Oolong, and the row at point is highlighted.
description: |-
  Press a. At the prompt "Add tea:", "Se" and TAB complete to Sencha. After RET it is
  listed between Matcha and Oolong, with its time, and the highlight stays on Matcha.
steps:
  - run-command: steep
  - send-keys: a
  - type-text: Se
  - send-keys: TAB
  - check: Se TAB completes to Sencha at the prompt
    rows:
      - "«a:Add tea:» Sencha‸"
    pin: marked
  - send-keys: RET
  - check: Sencha listed between, highlight on Matcha
    rows:
      - "‸«b:Matcha         0:01     dry→»"
      - "Sencha         1:00     dry"
      - "Oolong         5:00     dry"
      - ""
    pin: marked
    highlighted: Matcha
verdict: passed
