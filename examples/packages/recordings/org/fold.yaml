format: 3
setup: plan.org is open, fully unfolded.
description: |-
  Press TAB on the heading Inbox. It folds to "Inbox...", which hides its entries.
  A second TAB shows "Call the plumber" and "Buy paint" but not "The tap drips.",
  and a third shows that too.
steps:
  - click: Inbox
  - send-keys: TAB
  - check: Inbox folded, entries hidden
    shows: |-
      * Inbox...
      * House
    hides: Call the plumber
  - send-keys: TAB
  - check: children shown, body hidden
    hides: The tap drips.
    in_order:
      - "Call the plumber"
      - "Buy paint"
  - send-keys: TAB
  - check: body shown too
    in_order:
      - "Call the plumber"
      - "The tap drips."
      - "Buy paint"
verdict: passed
