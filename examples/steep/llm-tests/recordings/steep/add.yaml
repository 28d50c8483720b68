format: 3
setup: |-
  Open the list of teas with M-x steep. The buffer *steep*, in Steep mode, has the
  columns Tea, Time and State, and under them just Matcha 0:01 dry and Oolong 5:00 dry.
  The cursor is on Matcha, and only that row is highlighted.
description: |-
  Press a. The prompt reads "Add tea:". Type "Se" and press TAB. The name completes
  to Sencha. After RET the list has just Matcha, Sencha (1:00, dry) and Oolong, in
  that order and in aligned columns. The cursor and the highlight stay on Matcha.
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
  - check: the cursor starts the row
    elisp: (bolp)
  - send-keys: a
  - check: the prompt is empty
    matches: "^Add tea:$"
  - type-text: Se
  - check: the input is Se
    matches: "^Add tea: Se$"
  - send-keys: TAB
  - check: it completes to Sencha
    matches: "^Add tea: Sencha$"
  - send-keys: RET
  - check: the whole list, with the cursor and highlight on Matcha alone
    matches: '\ATea {12}Time {5}State\nMatcha         0:01     dry\nSencha         1:00     dry\nOolong         5:00     dry\n+.*\z'
    styled: Matcha         0:01     dry
    face: hl-line
    plain: Sencha         1:00     dry
    cursor_line: Matcha
    window: 0
  - check: Oolong is plain and the prompt is gone
    hides: Add tea
    plain: Oolong         5:00     dry
  - check: the cursor starts the row
    elisp: (bolp)
verdict: passed
