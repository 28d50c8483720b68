format: 3
description: |-
  Press C-c k, wait for the popup and press w. The popup now lists wash-cups and
  wash-pot, and no longer brew-tea.
steps:
  - send-keys: C-c k
  - check: the popup appears
    shows: brew-tea
    timeout: 5
  - send-keys: w
  - check: lists wash-cups and wash-pot, no longer brew-tea
    hides: brew-tea
    in_order:
      - "wash-cups"
      - "wash-pot"
    timeout: 5
verdict: passed
