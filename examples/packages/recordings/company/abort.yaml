format: 3
setup: |-
  Company is on in an empty buffer. It knows the words planet, plankton, plantain,
  plasma, marigold and marinade.
description: Type "pla" and wait for the popup. C-g closes it for good, and leaves "pla" in the buffer.
steps:
  - type-text: pla
  - check: popup appears
    shows: plankton
  - send-keys: C-g
  - sleep: 1
  - check: popup stays closed and pla remains
    rows:
      - "pla"
      - ""
    hides: plankton
verdict: passed
