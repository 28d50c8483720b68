format: 3
setup: |-
  C-c f asks for one of six fruits, and inserts "Picked <FRUIT>".
  After every key the minibuffer holds the count, the prompt and the input on one row, with
  the cursor at its end, and then just the candidates, one to a row at the left edge. It is
  as tall as the first list needs. The count looks like the prompt. Only the chosen row is
  highlighted, across the window. Once a part of a name is typed, that part of each
  candidate is coloured, the next letter is marked, and the rest is plain. The buffer does
  not change until a pick, which leaves the minibuffer empty and the cursor below the
  inserted line.
description: |-
  Press C-x C-f. The input ~/ is highlighted instead of a candidate, and the count starts
  with *. Type "do": the highlight moves to docs/, at 1/1. Press TAB to enter the folder.
  The input ~/docs/ is highlighted, at */2, and just guide.txt and index.txt are listed.
  C-n moves the highlight to guide.txt, at 1/2, and then to index.txt, at 2/2.
  Press RET; the file opens and shows just "All the pages."
steps:
  - send-keys: C-x C-f
  - check: the count is */N, and the rows are whole and in order
    matches: '\A\[?\*/[1-9]\]? +\w[^:\n]*: ~/\ndocs/(\n\.[a-z]\S*)*\n{0,3}\z'
    cursor_line: "*/"
    elisp: (eobp)
    window: 1
    timeout: 0.3
  - check: the count looks like the prompt
    styled: "*/"
    face: minibuffer-prompt
    window: 1
  - check: the input is highlighted
    highlighted: "~/"
    styled: "~/"
    face: vertico-current
    window: 1
  - check: the rest of docs/ is plain
    plain: "ocs/                                        "
    window: 1
  - check: the buffer is unchanged
    matches: '\A\n+.*\z'
    window: 0
  - type-text: do
  - check: the count is 1/1, and the rows are whole and in order
    matches: '\A\[?1/1\]? +\w[^:\n]*: ~/do\ndocs/\n{0,3}\z'
    cursor_line: "1/"
    elisp: (eobp)
    window: 1
    timeout: 0.3
  - check: the count looks like the prompt
    styled: "1/"
    face: minibuffer-prompt
    window: 1
  - check: docs/ is highlighted across the window, and the input is plain
    highlighted: docs/
    styled: "docs/                                        "
    face: vertico-current
    plain: "~/do\n"
    window: 1
  - check: the typed part is coloured
    styled: "\ndo"
    face: completions-common-part
    window: 1
  - check: the next letter of docs/ is marked
    styled: c
    face: completions-first-difference
    window: 1
  - check: the buffer is unchanged
    matches: '\A\n+.*\z'
    window: 0
  - send-keys: TAB
  - check: the count is */2, and the rows are whole and in order
    matches: '\A\[?\*/2\]? +\w[^:\n]*: ~/docs/\nguide\.txt\nindex\.txt\n{0,3}\z'
    cursor_line: "*/"
    elisp: (eobp)
    window: 1
    timeout: 0.3
  - check: the count looks like the prompt
    styled: "*/"
    face: minibuffer-prompt
    window: 1
  - check: the input is highlighted
    highlighted: "~/docs/"
    styled: "~/docs/"
    face: vertico-current
    window: 1
  - check: the rest of guide.txt is plain
    plain: "uide.txt                                        "
    window: 1
  - check: the rest of index.txt is plain
    plain: "ndex.txt                                        "
    window: 1
  - check: the buffer is unchanged
    matches: '\A\n+.*\z'
    window: 0
  - send-keys: C-n
  - check: the count is 1/2, and the rows are whole and in order
    matches: '\A\[?1/2\]? +\w[^:\n]*: ~/docs/\nguide\.txt\nindex\.txt\n{0,3}\z'
    cursor_line: "1/"
    elisp: (eobp)
    window: 1
    timeout: 0.3
  - check: the count looks like the prompt
    styled: "1/"
    face: minibuffer-prompt
    window: 1
  - check: guide.txt is highlighted across the window, and the input is plain
    highlighted: guide.txt
    styled: "guide.txt                                        "
    face: vertico-current
    plain: "~/docs/\n"
    window: 1
  - check: the rest of index.txt is plain
    plain: "ndex.txt                                        "
    window: 1
  - check: the buffer is unchanged
    matches: '\A\n+.*\z'
    window: 0
  - send-keys: C-n
  - check: the count is 2/2, and the rows are whole and in order
    matches: '\A\[?2/2\]? +\w[^:\n]*: ~/docs/\nguide\.txt\nindex\.txt\n{0,3}\z'
    cursor_line: "2/"
    elisp: (eobp)
    window: 1
    timeout: 0.3
  - check: the count looks like the prompt
    styled: "2/"
    face: minibuffer-prompt
    window: 1
  - check: index.txt is highlighted across the window, and the input is plain
    highlighted: index.txt
    styled: "index.txt                                        "
    face: vertico-current
    plain: "~/docs/\n"
    window: 1
  - check: the rest of guide.txt is plain
    plain: "uide.txt                                        "
    window: 1
  - check: the buffer is unchanged
    matches: '\A\n+.*\z'
    window: 0
  - send-keys: RET
  - check: the file is shown, with the cursor at its start
    matches: '\AAll the pages\.\n+.*index\.txt.*\z'
    plain: All the pages.
    cursor_line: All the pages.
    elisp: (bobp)
    window: 0
    timeout: 0.3
  - check: the minibuffer is empty
    lacks: '\S'
    window: 1
verdict: passed
