format: 3
description: |-
  Run M-x org-agenda-list. It shows Tuesday, 4 March 2031 with "Water the ferns", and not
  "Sweep the porch". After f it shows Wednesday with "Sweep the porch".
steps:
  - run-command: org-agenda-list
  - check: Tuesday has only the ferns
    hides: Sweep the porch
    matches: '^Tuesday +4 March 2031.*\n.*Water the ferns'
  - send-keys: f
  - check: Wednesday has the porch
    in_order:
      - "Wednesday"
      - "Sweep the porch"
    matches: "^Wednesday +5 March 2031"
verdict: passed
