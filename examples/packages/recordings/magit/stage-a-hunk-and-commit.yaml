format: 3
setup: |-
  Magit's status buffer is open. fruit.txt has two unstaged hunks (apricot and
  lime), and draft.txt is untracked.
description: |-
  Expand fruit.txt, move to its first hunk and press s. The apricot hunk is
  now under "Staged changes" and the lime hunk still under "Unstaged changes".
  Press c c, write the message "Prefer apricots" and finish with C-c C-c.
  The status buffer then shows that message on its Head line, and nothing is staged.
steps:
  - send-keys: C-x 1
  - click: fruit.txt
  - send-keys: TAB n
  - check: on the first hunk
    cursor_line: "@@ -1,4"
  - send-keys: s
  - check: only lime remains unstaged
    hides: "+apricot"
    in_order:
      - "Unstaged changes"
      - "+lime"
      - "Staged changes"
      - "fruit.txt"
    timeout: 5
  - click: Staged changes
  - send-keys: n TAB
  - check: apricot staged, lime unstaged
    in_order:
      - "Unstaged changes"
      - "+lime"
      - "Staged changes"
      - "+apricot"
  - send-keys: c c
  - check: commit message buffer is ready
    elisp: (and (equal (buffer-name) "COMMIT_EDITMSG") (bound-and-true-p git-commit-mode))
    timeout: 15
  - type-text: Prefer apricots
  - send-keys: C-c C-c
  - check: Head line shows the message, nothing staged
    hides: Staged changes
    in_order:
      - "Head:"
      - "main Prefer apricots"
      - "Unstaged changes"
    timeout: 15
verdict: passed
