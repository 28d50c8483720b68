format: 3
description: |-
  Press M-x, type "transpose-s" and press TAB until a window lists the
  candidates transpose-sentences and transpose-sexps. C-g closes the window.
steps:
  - send-keys: M-x
  - type-text: transpose-s
  - send-keys: TAB
  - send-keys: TAB
  - check: A window lists both candidates
    in_order:
      - "transpose-sentences"
      - "transpose-sexps"
  - send-keys: C-g
  - check: C-g closes the candidates window
    hides: transpose-sexps
    elisp: (and (not (get-buffer-window "*Completions*")) (= 1 (length (window-list))))
verdict: passed
