format: 3
setup: |-
  Company is on in an empty buffer. It knows the words planet, plankton, plantain,
  plasma, marigold and marinade.
description: Type "pla" and wait for the popup. C-g closes it for good, and leaves "pla" in the buffer.
steps:
  - type-text: pla
  - check: popup appears
    shows: plankton
  - check: popup appears
    rows:
      - "pla‸"
      - "«a:pla»«b:net   »"
      - "«c:pla»«d:nkton »"
      - "«c:pla»«d:ntain »"
      - "«c:pla»«d:sma   »"
      - ""
    pin: marked
  - send-keys: C-g
  - sleep: 1
  - check: popup stays closed and pla remains
    rows:
      - "pla"
      - ""
verdict: passed
