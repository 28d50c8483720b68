format: 3
setup: |-
  Company is on in an empty buffer. It knows the words planet, plankton, plantain,
  plasma, marigold and marinade.
description: |-
  Type "pla" and wait for the popup, then type "n". plasma leaves the popup, and "plan" is
  marked in the other three words.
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
  - type-text: n
  - check: plasma gone, plan marked in the rest
    rows:
      - "plan‸"
      - "«a:plan»«b:et   »"
      - "«c:plan»«d:kton »"
      - "«c:plan»«d:tain »"
      - ""
    pin: marked
verdict: passed
