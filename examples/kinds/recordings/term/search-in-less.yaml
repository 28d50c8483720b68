format: 3
setup: M-x term offers a script that shows the rows 001 to 200 in less.
description: |-
  Run M-x term and accept its program. less shows "row 001". Type /row 150 and RET. That
  row comes into view with the match in inverse video, and "row 001" is gone.
steps:
  - send-keys: M-x
  - type-text: "term\n"
  - send-keys: RET
  - check: less shows row 001 and not yet row 150
    shows: row 001
    hides: row 150
    timeout: 5
  - type-text: "/row 150\n"
  - check: row 150 comes into view and row 001 is gone
    hides: row 001
    in_order:
      - "row 150"
      - "row 151"
    timeout: 5
  - check: the match is inverse and the next row plain
    styled: row 150
    style: inverse
    plain: row 151
verdict: passed
