format: 3
setup: Dired shows ~/box.
description: |-
  Press RET on attic. Dired lists lamp.txt and not alpha.txt. After ^ it lists
  alpha.txt again, with the cursor on attic.
steps:
  - send-keys: n
  - check: on attic
    cursor_line: attic
  - send-keys: RET
  - check: lists lamp.txt, not alpha.txt
    shows: lamp.txt
    hides: alpha.txt
  - send-keys: "^"
  - check: alpha.txt again, cursor on attic
    shows: alpha.txt
    hides: lamp.txt
    cursor_line: attic
verdict: passed
