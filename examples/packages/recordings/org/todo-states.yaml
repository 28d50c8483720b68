format: 3
setup: plan.org is open, fully unfolded.
description: Press C-c C-t on "Fix the gate" three times. It becomes TODO, then DONE, and then has no keyword.
steps:
  - click: Fix the gate
  - send-keys: C-c C-t
  - check: becomes TODO
    cursor_line: "** TODO Fix the gate"
  - send-keys: C-c C-t
  - check: becomes DONE
    cursor_line: "** DONE Fix the gate"
  - send-keys: C-c C-t
  - check: no keyword
    cursor_line: "** Fix the gate"
verdict: passed
