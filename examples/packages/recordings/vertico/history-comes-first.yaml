format: 3
setup: Vertico is on. C-c f asks for one of six fruits, and inserts "Picked <FRUIT>".
description: Pick cherry. At the next C-c f it is listed first, and the others keep their order.
steps:
  - send-keys: C-c f
  - type-text: "cherry\n"
  - send-keys: C-c f
  - check: cherry first, others keep order
    rows:
      - "1/6    Fruit:"
      - "cherry"
      - "fig"
      - "apple"
      - "banana"
      - "blueberry"
      - "blackberry"
      - ""
verdict: passed
