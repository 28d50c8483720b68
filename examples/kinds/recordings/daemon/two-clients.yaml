format: 3
setup: Each client opens the buffer "shared".
description: |-
  Type "one". Open a second client, which shows "one" too, and add " two" there. Close it with
  C-x C-c. The first client is still open, and shows "one two".
steps:
  - type-text: one
  - open-frame:
  - check: the second client shows the text
    rows:
      - "one"
  - send-keys: C-e SPC two C-x C-c
  - check: the first client shows both words
    rows:
      - "one two"
verdict: passed
