format: 3
setup: |-
  Magit's status buffer is open. fruit.txt has two unstaged hunks (apricot and
  lime), and draft.txt is untracked.
description: |-
  Press s on draft.txt. It moves from "Untracked files", which disappears, to
  "Staged changes" as a new file. Press u on it there, and it is untracked again.
steps:
  - click: draft.txt
  - send-keys: s
  - check: staged as a new file, Untracked gone
    hides: Untracked files
    in_order:
      - "Staged changes"
      - "new file"
      - "draft.txt"
    timeout: 5
  - click: draft.txt
  - send-keys: u
  - check: untracked again
    hides: Staged changes
    in_order:
      - "Untracked files"
      - "draft.txt"
      - "Unstaged changes"
    timeout: 5
verdict: passed
