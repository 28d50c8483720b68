format: 3
setup: Dired shows ~/box.
description: |-
  Press d on alpha.txt. Its line is flagged with D, and the cursor moves to the next line.
  Press x, which asks for confirmation, and confirm. alpha.txt is gone from the list and from the disk.
steps:
  - check: on alpha.txt
    cursor_line: alpha.txt
  - send-keys: d
  - check: alpha.txt flagged D, cursor on next line
    cursor_line: attic
    elisp: (string-match-p "^D .* alpha\\.txt$" (buffer-string))
  - send-keys: x
  - check: asks for confirmation before deleting
    elisp: (and (active-minibuffer-window) (string-match-p "alpha\\.txt" (minibuffer-prompt)) (file-exists-p "~/box/alpha.txt"))
  - type-text: "yes\n"
  - check: gone from list and disk
    shows: beta.txt
    hides: alpha.txt
    elisp: (not (file-exists-p "~/box/alpha.txt"))
verdict: passed
