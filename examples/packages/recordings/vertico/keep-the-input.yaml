format: 3
setup: Vertico is on. C-c f asks for one of six fruits, and inserts "Picked <FRUIT>".
description: |-
  Press C-c f and type "ban", so that banana is highlighted. M-RET picks the input "ban"
  itself, not the candidate.
steps:
  - send-keys: C-c f b a n
  - check: banana is highlighted
    rows:
      - "«a#ban»«b#a»«c#na→»"
      - ""
    pin: styled
  - send-keys: M-RET
  - check: the input itself is picked
    shows: Picked <ban>
verdict: passed
