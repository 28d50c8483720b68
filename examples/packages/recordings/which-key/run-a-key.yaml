format: 3
description: Press C-c k, wait for the popup and press t. "Tea is served." is inserted, and the popup closes.
steps:
  - send-keys: C-c k
  - check: the popup appears
    shows: brew-tea
    timeout: 5
  - send-keys: t
  - check: the text is inserted and the popup closes
    shows: Tea is served.
    hides: brew-tea
    elisp: (and (= (length (window-list)) 1) (string-match-p "Tea is served" (buffer-string)))
verdict: passed
