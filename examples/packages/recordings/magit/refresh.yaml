format: 3
setup: |-
  Magit's status buffer is open. fruit.txt has two unstaged hunks (apricot and
  lime), and draft.txt is untracked.
description: |-
  Create ~/repo/later.txt with Lisp. The status buffer does not list it.
  After g it does, under "Untracked files (2)".
steps:
  - eval-elisp: (write-region "later\n" nil "~/repo/later.txt" nil 'silent)
  - check: file exists but is not listed
    shows: Untracked files (1)
    hides: later.txt
    elisp: (file-exists-p "~/repo/later.txt")
  - send-keys: g
  - check: listed under Untracked files (2)
    in_order:
      - "Untracked files (2)"
      - "later.txt"
      - "Unstaged changes"
    timeout: 5
verdict: passed
