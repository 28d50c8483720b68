format: 3
setup: Vertico is on. C-c f asks for one of six fruits, and inserts "Picked <FRUIT>".
description: |-
  Press C-c f. The fruits are listed below the prompt, the shortest first. The first is
  highlighted, and the count reads 1/6.
steps:
  - send-keys: C-c f
  - check: fruits below the prompt, shortest first, first highlighted, count 1/6
    rows:
      - "fig"
      - "apple"
      - "banana"
      - "cherry"
      - "blueberry"
      - "blackberry"
      - ""
    shows: "1/6"
    in_order:
      - "Fruit:"
      - "fig"
    highlighted: fig
verdict: passed
