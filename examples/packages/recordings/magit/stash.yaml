format: 3
setup: |-
  Magit's status buffer is open. fruit.txt has two unstaged hunks (apricot and
  lime), and draft.txt is untracked.
description: |-
  Press z z and name the stash "half done". A "Stashes" section appears, and
  the unstaged changes are gone.
steps:
  - send-keys: z z
  - type-text: "half done\n"
  - check: Stashes appears, unstaged changes gone
    shows: Stashes (1)
    hides: Unstaged changes
    elisp: (string-match-p "stash@{0}.*half done" (buffer-string))
    timeout: 5
verdict: passed
