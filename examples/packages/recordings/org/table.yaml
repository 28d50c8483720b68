format: 3
setup: plan.org is open, fully unfolded.
description: |-
  At the end of the buffer type "|tea|price" and press TAB, then type "darjeeling",
  TAB, "4" and TAB. The table is aligned: the first row is padded to the width of "darjeeling".
steps:
  - send-keys: M->
  - type-text: "|tea|price"
  - send-keys: TAB
  - type-text: darjeeling
  - send-keys: TAB
  - type-text: "4"
  - send-keys: TAB
  - check: table aligned
    shows: |-
      | tea        | price |
      | darjeeling |     4 |
verdict: passed
