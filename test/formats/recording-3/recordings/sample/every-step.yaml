format: 3
setup: A text buffer is open.
description: Each tool works, and each key of a step is read.
steps:
  - type-text: " ⟨project⟩"
  - send-keys: C-a C-k C-b
    lisp_errors: Beginning of buffer
  - run-command: no-such-command
    result: error
  - eval-elisp: |-
      (insert "soon")
      (run-at-time 0.2 nil (lambda () (erase-buffer) (insert "one two")))
      nil
  - click: two
    wait_for: one two
    wait_until_gone: soon
  - mouse: move
    row: 0
    column: 1
  - sleep: 0.1
  - resize:
    width: 50
    height: 14
  - check: the click has moved the cursor
    rows:
      - "one ‸two"
      - ""
    pin: marked
    in_order:
      - "one"
      - "two"
    window: 0
    timeout: 3
  - restart-emacs:
  - check: the text is as at first
    shows: loud calm
    hides: two
verdict: passed
