format: 3
description: Press C-c k, wait for the popup and press C-g. The popup closes and the buffer is still empty.
steps:
  - send-keys: C-c k
  - check: the popup appears
    shows: brew-tea
    timeout: 5
  - send-keys: C-g
  - check: the popup closes and the buffer is empty
    hides: brew-tea
    elisp: (and (= (length (window-list)) 1) (= (buffer-size (get-buffer "work")) 0))
verdict: passed
