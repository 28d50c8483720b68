format: 3
setup: |-
  Magit's status buffer is open. fruit.txt has two unstaged hunks (apricot and
  lime), and draft.txt is untracked.
description: |-
  Press k on fruit.txt. Magit asks whether to discard the changes. Answer n, and
  the file is still listed as modified. Do it again and answer y, and the
  "Unstaged changes" section is gone.
steps:
  - click: fruit.txt
  - check: on fruit.txt
    cursor_line: fruit.txt
  - send-keys: k
  - check: asks whether to discard
    shows: Discard
    elisp: (active-minibuffer-window)
  - send-keys: n
    lisp_errors: Abort
  - check: still listed as modified
    hides: Discard
    in_order:
      - "Unstaged changes"
      - "modified"
      - "fruit.txt"
  - send-keys: k
  - check: asks again
    shows: Discard
    elisp: (active-minibuffer-window)
  - send-keys: y
  - check: Unstaged changes section is gone
    shows: Untracked files
    hides: Unstaged changes
    timeout: 5
verdict: passed
