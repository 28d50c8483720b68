format: 3
setup: plan.org is open, fully unfolded.
description: Press C-c C-c on the item bread. Its box is ticked, butter's is not, and the heading counts [1/2].
steps:
  - click: bread
  - send-keys: C-c C-c
  - check: bread ticked, butter not, count 1/2
    in_order:
      - "* Shopping [1/2]"
      - "- [X] bread"
      - "- [ ] butter"
verdict: passed
