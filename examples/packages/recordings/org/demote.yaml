format: 3
setup: plan.org is open, fully unfolded.
description: |-
  Press M-<right> on "Buy paint". It gets three stars, while "Call the plumber" keeps two.
  M-<left> brings it back to two.
steps:
  - click: Buy paint
  - send-keys: M-<right>
  - check: Buy paint has three stars, plumber two
    shows: |-
      * Inbox
      ** Call the plumber
      The tap drips.
      *** Buy paint
      * House
  - send-keys: M-<left>
  - check: back to two stars
    shows: |-
      * Inbox
      ** Call the plumber
      The tap drips.
      ** Buy paint
      * House
verdict: passed
