format: 3
setup: |-
  Company is on in an empty buffer. It knows the words planet, plankton, plantain,
  plasma, marigold and marinade.
description: |-
  Type "mar" and wait for the popup. TAB extends the text to "mari", which both candidates
  share, and the popup still offers them.
steps:
  - type-text: mar
  - check: popup appears
    shows: marigold
  - send-keys: TAB
  - check: text is mari and both are still offered
    rows:
      - "mari‸"
      - "«a#mari»«b#gold »"
      - "«c#mari»«d#nade »"
      - ""
    pin: styled
verdict: passed
