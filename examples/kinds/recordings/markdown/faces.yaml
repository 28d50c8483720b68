format: 3
setup: notes.md is open in markdown-mode.
description: |-
  "Shopping" is drawn as a heading of level 1, and "ripe" in markdown-mode's face for
  bold. "pears" is plain. Go to the end of the buffer and type *soon*. "soon" is italic.
steps:
  - check: Shopping is a level 1 heading
    styled: Shopping
    face: markdown-header-face-1
  - check: ripe is bold, pears plain
    styled: ripe
    face: markdown-bold-face
    plain: pears
  - send-keys: M->
  - type-text: "*soon*"
  - check: soon is italic
    styled: soon
    face: markdown-italic-face
verdict: passed
