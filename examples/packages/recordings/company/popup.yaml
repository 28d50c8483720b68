format: 3
setup: |-
  Company is on in an empty buffer. It knows the words planet, plankton, plantain,
  plasma, marigold and marinade.
description: |-
  Type "pl" and pause: there is no popup yet. After "a", a popup under the word lists the
  four words that start so, with the first selected.
steps:
  - type-text: pl
  - sleep: 1
  - check: no popup after pl
    rows:
      - "pl"
      - ""
    hides: planet
  - type-text: a
  - check: popup under the word lists four words, first selected
    rows:
      - "pla‸"
      - "«a#pla»«b#net »"
      - "«c#pla»«d#nkton »"
      - "«c#pla»«d#ntain »"
      - "«c#pla»«d#sma »"
      - ""
    pin: styled
verdict: passed
