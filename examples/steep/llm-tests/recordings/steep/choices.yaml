format: 3
setup: |-
  Open the list of teas with M-x steep. The buffer *steep*, in Steep mode, has the
  columns Tea, Time and State, and under them just Matcha 0:01 dry and Oolong 5:00 dry.
  The cursor is on Matcha, and only that row is highlighted.
description: |-
  Press a and then TAB. Assam, Darjeeling and Sencha are offered, and the
  teas that are already in the list are not. The input stays empty and the list unchanged.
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
  - send-keys: a
  - check: the prompt is empty
    matches: "^Add tea:$"
  - send-keys: TAB
  - check: Assam is offered
    matches: '\bAssam\b'
    lacks: Matcha|Oolong
    window: 1
  - check: Darjeeling is offered
    matches: '\bDarjeeling\b'
    lacks: Matcha|Oolong
    window: 1
  - check: Sencha is offered
    matches: '\bSencha\b'
    lacks: Matcha|Oolong
    window: 1
  - check: the input stays empty
    matches: "^Add tea:$"
  - check: the list is unchanged
    matches: '\ATea {12}Time {5}State\nMatcha         0:01     dry\nOolong         5:00     dry\n+.*\z'
    window: 0
verdict: passed
