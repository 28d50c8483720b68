format: 3
description: |-
  Open ~/poem.txt, where the cursor is on the first line, and move to the third. Restart
  Emacs and open the file again. The cursor is on the third line.
steps:
  - send-keys: C-x C-f
  - type-text: "~/poem.txt\n"
  - check: cursor starts on the first line
    cursor_line: first line
  - send-keys: C-n C-n
  - check: cursor moved to the third line
    cursor_line: third line
  - restart-emacs:
  - send-keys: C-x C-f
  - type-text: "~/poem.txt\n"
  - check: cursor is on the third line after restart
    cursor_line: third line
verdict: passed
