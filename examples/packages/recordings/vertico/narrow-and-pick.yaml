format: 3
setup: Vertico is on. C-c f asks for one of six fruits, and inserts "Picked <FRUIT>".
description: |-
  Press C-c f and type "bl". Only blueberry and blackberry remain. C-n moves the highlight
  to blackberry, and RET picks it.
steps:
  - send-keys: C-c f b l
  - check: only blueberry and blackberry remain
    rows:
      - "«a:1/2    Fruit:» bl‸"
      - "«b:bl»«c:u»«d:eberry→»"
      - "«a:bl»«e:a»ckberry"
      - ""
    pin: marked
  - send-keys: C-n
  - check: highlight moves to blackberry
    rows:
      - "«a:2/2    Fruit:» bl‸"
      - "«a:bl»«e:u»eberry"
      - "«b:bl»«c:a»«d:ckberry→»"
      - ""
    pin: marked
  - send-keys: RET
  - check: blackberry is picked
    rows:
      - "Picked <blackberry>"
      - ""
verdict: passed
