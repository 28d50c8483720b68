format: 3
setup: |-
  Open the list of teas with M-x steep. The buffer *steep*, in Steep mode, has the
  columns Tea, Time and State, and under them just Matcha 0:01 dry and Oolong 5:00 dry.
  The cursor is on Matcha, and only that row is highlighted.
description: |-
  Move to Oolong, which becomes highlighted in place of Matcha, and press d. You are
  asked "Remove Oolong?", with both teas still listed. After y, only Matcha is left,
  with the cursor and the highlight on it.
steps:
  - run-command: steep
  - check: the whole list, with the cursor and highlight on Matcha alone
    matches: '\ATea {12}Time {5}State\nMatcha         0:01     dry\nOolong         5:00     dry\n+.*\z'
    styled: Matcha         0:01     dry
    face: hl-line
    plain: Oolong         5:00     dry
    cursor_line: Matcha
    window: 0
  - check: the buffer and mode are named
    matches: (^|\s)\*steep\*\s.*\bSteep\b
    window: 0
  - send-keys: C-n
  - check: Oolong alone is highlighted
    matches: '\ATea {12}Time {5}State\nMatcha         0:01     dry\nOolong         5:00     dry\n+.*\z'
    styled: Oolong         5:00     dry
    face: hl-line
    plain: Matcha         0:01     dry
    cursor_line: Oolong
    window: 0
  - send-keys: d
  - check: the question is asked
    matches: '^Remove Oolong\? \S'
  - check: both teas are still listed
    matches: '\ATea {12}Time {5}State\nMatcha         0:01     dry\nOolong         5:00     dry\n+.*\z'
    styled: Oolong         5:00     dry
    face: hl-line
    plain: Matcha         0:01     dry
    window: 0
  - send-keys: y
  - check: the whole list, with the cursor and highlight on Matcha alone
    matches: '\ATea {12}Time {5}State\nMatcha         0:01     dry\n+.*\z'
    styled: Matcha         0:01     dry
    face: hl-line
    cursor_line: Matcha
    window: 0
  - check: the cursor starts the row
    elisp: (bolp)
verdict: passed
