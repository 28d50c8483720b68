format: 3
setup: |-
  Open the list of teas with M-x steep. The buffer *steep*, in Steep mode, has the
  columns Tea, Time and State, and under them just Matcha 0:01 dry and Oolong 5:00 dry.
  The cursor is on Matcha, and only that row is highlighted.
description: |-
  Press b on Matcha. Its state turns to "brewing", and a second later to
  "ready", with the message "Your Matcha is ready". Oolong stays "dry".
  The cursor and the highlight stay on Matcha throughout.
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
  - send-keys: b
  - check: the whole list, with the cursor and highlight on Matcha alone
    matches: '\ATea {12}Time {5}State\nMatcha         0:01     brewing\nOolong         5:00     dry\n+.*\z'
    styled: Matcha         0:01     brewing
    face: hl-line
    plain: Oolong         5:00     dry
    cursor_line: Matcha
    window: 0
  - check: the message comes
    matches: "^Your Matcha is ready$"
    timeout: 3
  - check: the whole list, with the cursor and highlight on Matcha alone
    matches: '\ATea {12}Time {5}State\nMatcha         0:01     ready\nOolong         5:00     dry\n+.*\z'
    styled: Matcha         0:01     ready
    face: hl-line
    plain: Oolong         5:00     dry
    cursor_line: Matcha
    window: 0
  - check: the cursor starts the row
    elisp: (bolp)
verdict: passed
