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
    shows: plankton
  - send-keys: <down> <down>
  - check: plantain is selected
    rows:
      - "«a#pla»«b#net »"
      - "«a#pla»«b#nkton »"
      - "«c#pla»«d#ntain »"
      - "«a#pla»«b#sma »"
      - ""
    pin: styled
  - send-keys: RET
  - check: plantain inserted and popup closed
    rows:
      - "plantain"
      - ""
    hides: plankton
verdict: passed
