format: 3
setup: plan.org is open, fully unfolded.
description: |-
  Press M-<down> on "Call the plumber". It moves below "Buy paint" together with
  its text, and the cursor stays on it.
steps:
  - click: Call the plumber
  - send-keys: M-<down>
  - check: subtree moved down with text and cursor
    in_order:
      - "Inbox"
      - "Buy paint"
      - "Call the plumber"
      - "The tap drips."
      - "House"
    cursor_line: Call the plumber
verdict: passed
