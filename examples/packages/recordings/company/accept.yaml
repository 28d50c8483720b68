format: 3
setup: |-
  Company is on in an empty buffer. It knows the words planet, plankton, plantain,
  plasma, marigold and marinade.
description: |-
  Type "pla" and wait for the popup. The down arrow, pressed twice, selects plantain.
  RET inserts it and closes the popup.
steps:
  - type-text: pla
  - check: popup appears
    rows:
      - "pla‸"
      - "«a:pla»«b:net   »"
      - "«c:pla»«d:nkton »"
      - "«c:pla»«d:ntain »"
      - "«c:pla»«d:sma   »"
      - ""
    pin: marked
  - send-keys: <down> <down>
  - check: plantain is selected
    rows:
      - "pla‸"
      - "«c:pla»«d:net   »"
      - "«c:pla»«d:nkton »"
      - "«a:pla»«b:ntain »"
      - "«c:pla»«d:sma   »"
      - ""
    pin: marked
  - send-keys: RET
  - check: plantain inserted, popup closed
    rows:
      - "plantain"
      - ""
    hides: plasma
verdict: passed
