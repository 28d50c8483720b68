format: 3
setup: A text buffer is open.
description: |-
  "loud" stands out, and "calm" does not.
  The cursor follows them.
steps:
  - check: only the first word stands out
    rows:
      - "«a:loud» calm‸"
    pin: marked
verdict: passed
