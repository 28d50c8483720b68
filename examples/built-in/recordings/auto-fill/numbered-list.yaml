format: 3
description: |-
  Type "1. Warm the pot before you put the leaves in it and pour the water."
  The item breaks into lines of at most 30 columns, and the lines after the
  first are indented to start under "Warm".
steps:
  - type-text: "1. Warm the pot before you put the leaves in it and pour the water."
  - check: lines of at most 30 columns, indented under Warm
    shows: |-
      1. Warm the pot before you put
         the leaves in it and pour
         the water.
verdict: passed
