format: 3
setup: Vertico is on. C-c f asks for one of six fruits, and inserts "Picked <FRUIT>".
description: Press C-c f. M-> highlights the last fruit, C-p the one above it, and M-< the first.
steps:
  - send-keys: C-c f M->
  - check: M-> highlights the last fruit
    rows:
      - "6/6    Fruit:"
      - "fig"
      - "apple"
      - "banana"
      - "cherry"
      - "blueberry"
      - "blackberry"
      - ""
    highlighted: blackberry
  - send-keys: C-p
  - check: C-p highlights the one above
    rows:
      - "5/6    Fruit:"
      - "fig"
      - "apple"
      - "banana"
      - "cherry"
      - "blueberry"
      - "blackberry"
      - ""
    highlighted: blueberry
  - send-keys: M-<
  - check: M-< highlights the first
    rows:
      - "1/6    Fruit:"
      - "fig"
      - "apple"
      - "banana"
      - "cherry"
      - "blueberry"
      - "blackberry"
      - ""
    highlighted: fig
verdict: passed
