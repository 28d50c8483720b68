format: 3
setup: Vertico is on. C-c f asks for one of six fruits, and inserts "Picked <FRUIT>".
description: Press C-c f, type "ch" and press TAB. The input becomes "cherry", and the prompt stays open.
steps:
  - send-keys: C-c f c h TAB
  - check: input is cherry at the open prompt
    shows: "Fruit: cherry"
verdict: passed
