format: 3
setup: Vertico is on. C-c f asks for one of six fruits, and inserts "Picked <FRUIT>".
description: Press C-c f. M-> highlights the last fruit, C-p the one above it, and M-< the first.
steps:
  - send-keys: C-c f M->
  - check: last fruit is highlighted
    rows:
      - "blackberry"
      - ""
    highlighted: blackberry
  - send-keys: C-p
  - check: the one above is highlighted
    rows:
      - "blueberry"
      - "blackberry"
      - ""
    highlighted: blueberry
  - send-keys: M-<
  - check: first fruit is highlighted
    rows:
      - "fig"
      - "apple"
      - "banana"
      - "cherry"
      - "blueberry"
      - "blackberry"
      - ""
    highlighted: fig
verdict: passed
