format: 3
setup: Vertico is on. C-c f asks for one of six fruits, and inserts "Picked <FRUIT>".
description: |-
  Press C-x C-f, type "do" and press TAB to enter docs/. Its two files are listed, and the
  input is highlighted. Move to index.txt with C-n. RET opens it.
steps:
  - send-keys: C-x C-f d o TAB
  - check: two files listed and the input highlighted
    rows:
      - "guide.txt"
      - "index.txt"
      - ""
    highlighted: docs/
  - send-keys: C-n C-n RET
  - check: index.txt is opened
    shows: All the pages.
verdict: passed
