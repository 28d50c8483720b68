format: 3
setup: |-
  Magit's status buffer is open. fruit.txt has two unstaged hunks (apricot and
  lime), and draft.txt is untracked.
description: |-
  Press b. A menu with a "Checkout" group opens. Press b again and choose the
  branch topic. The Head line then shows topic with the message "List the fruit".
steps:
  - send-keys: b
  - check: menu with Checkout group
    shows: Checkout
    timeout: 5
  - send-keys: b
  - type-text: "topic\n"
  - check: Head line shows topic and its message
    in_order:
      - "Head:"
      - "topic List the fruit"
      - "Untracked files"
    elisp: '(string-match-p "^Head: +topic List the fruit" (buffer-string))'
    timeout: 5
verdict: passed
