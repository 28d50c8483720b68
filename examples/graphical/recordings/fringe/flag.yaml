format: 3
setup: teas.txt is open, with three teas.
description: |-
  Go to Oolong and press F5. A right-triangle appears in the fringe beside Oolong, and beside
  no other tea. F6 removes it.
steps:
  - send-keys: C-n
  - check: on Oolong, no mark yet
    hides: fringe right-triangle
    cursor_line: Oolong
  - send-keys: <f5>
  - check: triangle beside Oolong, not Sencha
    shows: fringe right-triangle beside Oolong
    hides: fringe right-triangle beside Sencha
  - check: triangle beside Oolong, not Assam
    shows: fringe right-triangle beside Oolong
    hides: fringe right-triangle beside Assam
  - send-keys: <f6>
  - check: F6 removes the triangle
    hides: fringe right-triangle
    in_order:
      - "Sencha"
      - "Oolong"
      - "Assam"
verdict: passed
