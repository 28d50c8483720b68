format: 3
setup: Vertico is on. C-c f asks for one of six fruits, and inserts "Picked <FRUIT>".
description: Pick cherry. At the next C-c f it is listed first, and the others keep their order.
steps:
  - send-keys: C-c f c h e r r y RET C-c f
  - check: cherry is first and the others keep their order
    rows:
      - "cherry"
      - "fig"
      - "apple"
      - "banana"
      - "blueberry"
      - "blackberry"
      - ""
    highlighted: cherry
verdict: passed
