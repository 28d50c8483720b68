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
  Press C-c f and type "ban", so that banana is highlighted, at 1/1, and the input is
  not. M-RET picks the input "ban" itself, not the candidate.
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
  - type-text: ban
  - check: the count is 1/1, and the rows are whole and in order
    matches: '\A\[?1/1\]? +Fruit: ban\nbanana\n{5,6}\z'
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
  - check: banana is highlighted across the window, and the input is plain
    highlighted: banana
    styled: "banana                                        "
    face: vertico-current
    plain: "ban\n"
    window: 1
  - check: the typed part is coloured
    styled: "\nban"
    face: completions-common-part
    window: 1
  - check: the next letter of banana is marked
    styled: a
    face: completions-first-difference
    window: 1
  - check: the buffer is unchanged
    matches: '\A\n+.*\z'
    window: 0
  - send-keys: M-RET
  - check: just ban is picked, with the cursor below
    matches: '\APicked <ban>\n+.*\z'
    plain: Picked <ban>
    elisp: (and (not (minibufferp)) (eobp) (bolp))
    window: 0
    timeout: 0.3
  - check: the minibuffer is empty
    lacks: '\S'
    window: 1
verdict: passed
