format: 3
setup: |-
  Magit's status buffer is open. fruit.txt has two unstaged hunks (apricot and
  lime), and draft.txt is untracked.
description: |-
  Press l l. The log lists "Start the notes" above "List the fruit". Press n,
  and the highlight moves to "List the fruit". RET shows that commit, whose diff adds banana.
steps:
  - send-keys: l l
  - check: The log lists Start the notes above List the fruit
    in_order:
      - "* main Start the notes"
      - "List the fruit"
    highlighted: Start the notes
  - send-keys: n
  - check: The highlight moves to List the fruit
    highlighted: List the fruit
    cursor_line: List the fruit
  - send-keys: RET
  - check: RET shows the commit List the fruit
    in_order:
      - "Author:"
      - "List the fruit"
      - "fruit.txt"
  - send-keys: C-v
  - check: The commit's diff adds banana
    shows: "+banana"
verdict: passed
