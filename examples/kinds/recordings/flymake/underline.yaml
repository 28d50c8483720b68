format: 3
setup: An empty buffer has Flymake on, with a backend that takes "teh" for an error.
description: |-
  Type "pour teh water". After a pause "teh" is underlined, and the words around it are
  not. Correct it to "the". Then no word is underlined.
steps:
  - type-text: pour teh water
  - check: teh is marked as an error
    styled: teh
    face: flymake-error
    timeout: 5
  - check: teh is underlined, pour is not
    styled: teh
    style: underline
    plain: pour
  - check: water is not underlined
    plain: water
  - send-keys: M-b C-b DEL DEL
  - type-text: he
  - check: no word is underlined after correcting
    plain: pour the water
    timeout: 5
verdict: passed
