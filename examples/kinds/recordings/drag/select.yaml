format: 3
setup: The buffer has the line "apple banana cherry".
description: |-
  Press the mouse on the start of "banana" and drag to the start of "cherry". While the
  button is still down, "banana" is highlighted. Release it and press C-w. The line is
  "apple cherry".
steps:
  - mouse: press
    text: banana
  - mouse: move
    text: cherry
  - check: banana is highlighted while the button is down
    highlighted: banana
  - mouse: release
    text: cherry
  - send-keys: C-w
  - check: the line is apple cherry
    matches: "^apple cherry$"
verdict: passed
