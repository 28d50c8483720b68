format: 3
setup: Vertico is on. C-c f asks for one of six fruits, and inserts "Picked <FRUIT>".
description: |-
  Press C-c f and type "bl". Only blueberry and blackberry remain. C-n moves the highlight
  to blackberry, and RET picks it.
steps:
  - send-keys: C-c f b l
  - check: only blueberry and blackberry remain
    rows:
      - "«a#bl»«b#u»«c#eberry→»"
      - "«d:bl»«e:a»ckberry"
      - ""
    pin: styled
    shows: "1/2"
  - send-keys: C-n
  - check: highlight moves to blackberry
    rows:
      - "«d:bl»«e:u»eberry"
      - "«a#bl»«b#a»«c#ckberry→»"
      - ""
    pin: styled
  - send-keys: RET
  - check: blackberry is picked
    shows: Picked <blackberry>
verdict: passed
