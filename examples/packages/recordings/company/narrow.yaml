format: 3
setup: |-
  Company is on in an empty buffer. It knows the words planet, plankton, plantain,
  plasma, marigold and marinade.
description: |-
  Type "pla" and wait for the popup, then type "n". plasma leaves the popup, and "plan" is
  marked in the other three words.
steps:
  - type-text: pla
  - check: popup appears with plasma
    shows: plasma
  - type-text: n
  - check: plasma leaves and plan is marked in the rest
    rows:
      - "«a#plan»«b#et »"
      - "«c#plan»«d#kton »"
      - "«c#plan»«d#tain »"
      - ""
    pin: styled
verdict: passed
