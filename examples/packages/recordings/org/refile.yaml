format: 3
setup: plan.org is open, fully unfolded.
description: |-
  Press C-c C-w on "Buy paint" and choose House. The entry leaves Inbox and is
  now the last one under House, after "Fix the gate".
steps:
  - click: Buy paint
  - send-keys: C-c C-w
  - type-text: "House\n"
  - check: entry left Inbox and is last under House
    shows: |-
      * Inbox
      ** Call the plumber
      The tap drips.
      * House
      ** Fix the gate
      ** Buy paint
      * Shopping
verdict: passed
