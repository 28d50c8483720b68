format: 3
setup: A buffer lists four teas, and the cursor is on Sencha.
description: |-
  Press F5. A popup on a #ffe0a0 background says that Sencha "steeps for 3 minutes". It
  covers Oolong and Assam, and leaves Rooibos in sight. F6 takes it away, and they are back.
steps:
  - check: four teas, no popup at first
    hides: steeps
    in_order:
      - "Sencha"
      - "Oolong"
      - "Assam"
      - "Rooibos"
    cursor_line: Sencha
  - send-keys: <f5>
  - check: "popup says Sencha steeps for 3 minutes on #ffe0a0"
    in_order:
      - "Sencha"
      - "steeps for 3 minutes"
    styled: steeps for 3 minutes
    style: "background #ffe0a0"
    window: 1
  - check: Oolong and Assam covered, Rooibos in sight and plain
    shows: Rooibos
    hides: Oolong
    lacks: Assam
    plain: Rooibos
  - send-keys: <f6>
  - check: popup gone, teas back
    hides: steeps for 3 minutes
    in_order:
      - "Sencha"
      - "Oolong"
      - "Assam"
      - "Rooibos"
verdict: passed
