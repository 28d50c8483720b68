format: 3
setup: |-
  Company is on in an empty buffer. It knows the words planet, plankton, plantain,
  plasma, marigold and marinade.
description: |-
  Type "pla" and wait for the popup. The down arrow moves the selection from planet to
  plankton, and the text stays "pla".
steps:
  - type-text: pla
  - check: planet is selected
    rows:
      - "«a#pla»«b#net »"
      - "«c#pla»«d#nkton »"
      - "«c#pla»«d#ntain »"
      - "«c#pla»«d#sma »"
      - ""
    pin: styled
  - send-keys: <down>
  - check: plankton is selected and text stays pla
    rows:
      - "pla‸"
      - "«c#pla»«d#net »"
      - "«a#pla»«b#nkton »"
      - "«c#pla»«d#ntain »"
      - "«c#pla»«d#sma »"
      - ""
    pin: styled
verdict: passed
