format: 3
setup: |-
  Magit's status buffer is open. fruit.txt has two unstaged hunks (apricot and
  lime), and draft.txt is untracked.
description: |-
  Move to fruit.txt under the unstaged changes. Its diff is hidden. TAB shows
  both hunks, with +apricot and +lime, and a second TAB hides them again.
steps:
  - click: fruit.txt
  - check: on fruit.txt, diff hidden
    hides: "@@"
    cursor_line: fruit.txt
  - send-keys: TAB
  - send-keys: C-x 1
  - check: both hunks shown
    in_order:
      - "@@ -"
      - "+apricot"
      - "@@ -"
      - "+lime"
  - send-keys: TAB
  - check: first hunk hidden again
    hides: "+apricot"
    cursor_line: fruit.txt
  - check: second hunk hidden again
    shows: Recent commits
    hides: "+lime"
verdict: passed
