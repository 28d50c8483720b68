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
  Press C-c f. M-> highlights the last candidate, with the count 6/6. C-p
  highlights blueberry, at 5/6. M-< goes back to fig, at 1/6. The list stays
  the same, and no highlight lingers.
steps:
  - send-keys: C-c f
  - check: the count is 1/6, and the rows are whole and in order
    matches: '\A\[?1/6\]? +Fruit:\nfig\napple\nbanana\ncherry\nblueberry\nblackberry\n{0,1}\z'
    cursor_line: "1/"
    elisp: (eobp)
    window: 1
    timeout: 0.3
  - check: the count looks like the prompt
    styled: "1/"
    face: minibuffer-prompt
    window: 1
  - check: the prompt keeps its face
    styled: "Fruit:"
    face: minibuffer-prompt
    window: 1
  - check: fig is highlighted across the window
    highlighted: fig
    styled: "fig                                        "
    face: vertico-current
    window: 1
  - check: the rest of apple is plain
    plain: "pple                                        "
    window: 1
  - check: the rest of banana is plain
    plain: "anana                                        "
    window: 1
  - check: the rest of cherry is plain
    plain: "herry                                        "
    window: 1
  - check: the rest of blueberry is plain
    plain: "lueberry                                        "
    window: 1
  - check: the rest of blackberry is plain
    plain: "lackberry                                        "
    window: 1
  - check: the buffer is unchanged
    matches: '\A\n+.*\z'
    window: 0
  - send-keys: M->
  - check: the count is 6/6, and the rows are whole and in order
    matches: '\A\[?6/6\]? +Fruit:\nfig\napple\nbanana\ncherry\nblueberry\nblackberry\n{0,1}\z'
    cursor_line: "6/"
    elisp: (eobp)
    window: 1
    timeout: 0.3
  - check: the count looks like the prompt
    styled: "6/"
    face: minibuffer-prompt
    window: 1
  - check: the prompt keeps its face
    styled: "Fruit:"
    face: minibuffer-prompt
    window: 1
  - check: blackberry is highlighted across the window
    highlighted: blackberry
    styled: "blackberry                                        "
    face: vertico-current
    window: 1
  - check: the rest of fig is plain
    plain: "ig                                        "
    window: 1
  - check: the rest of apple is plain
    plain: "pple                                        "
    window: 1
  - check: the rest of banana is plain
    plain: "anana                                        "
    window: 1
  - check: the rest of cherry is plain
    plain: "herry                                        "
    window: 1
  - check: the rest of blueberry is plain
    plain: "lueberry                                        "
    window: 1
  - check: the buffer is unchanged
    matches: '\A\n+.*\z'
    window: 0
  - send-keys: C-p
  - check: the count is 5/6, and the rows are whole and in order
    matches: '\A\[?5/6\]? +Fruit:\nfig\napple\nbanana\ncherry\nblueberry\nblackberry\n{0,1}\z'
    cursor_line: "5/"
    elisp: (eobp)
    window: 1
    timeout: 0.3
  - check: the count looks like the prompt
    styled: "5/"
    face: minibuffer-prompt
    window: 1
  - check: the prompt keeps its face
    styled: "Fruit:"
    face: minibuffer-prompt
    window: 1
  - check: blueberry is highlighted across the window
    highlighted: blueberry
    styled: "blueberry                                        "
    face: vertico-current
    window: 1
  - check: the rest of fig is plain
    plain: "ig                                        "
    window: 1
  - check: the rest of apple is plain
    plain: "pple                                        "
    window: 1
  - check: the rest of banana is plain
    plain: "anana                                        "
    window: 1
  - check: the rest of cherry is plain
    plain: "herry                                        "
    window: 1
  - check: the rest of blackberry is plain
    plain: "lackberry                                        "
    window: 1
  - check: the buffer is unchanged
    matches: '\A\n+.*\z'
    window: 0
  - send-keys: M-<
  - check: the count is 1/6, and the rows are whole and in order
    matches: '\A\[?1/6\]? +Fruit:\nfig\napple\nbanana\ncherry\nblueberry\nblackberry\n{0,1}\z'
    cursor_line: "1/"
    elisp: (eobp)
    window: 1
    timeout: 0.3
  - check: the count looks like the prompt
    styled: "1/"
    face: minibuffer-prompt
    window: 1
  - check: the prompt keeps its face
    styled: "Fruit:"
    face: minibuffer-prompt
    window: 1
  - check: fig is highlighted across the window
    highlighted: fig
    styled: "fig                                        "
    face: vertico-current
    window: 1
  - check: the rest of apple is plain
    plain: "pple                                        "
    window: 1
  - check: the rest of banana is plain
    plain: "anana                                        "
    window: 1
  - check: the rest of cherry is plain
    plain: "herry                                        "
    window: 1
  - check: the rest of blueberry is plain
    plain: "lueberry                                        "
    window: 1
  - check: the rest of blackberry is plain
    plain: "lackberry                                        "
    window: 1
  - check: the buffer is unchanged
    matches: '\A\n+.*\z'
    window: 0
verdict: passed
