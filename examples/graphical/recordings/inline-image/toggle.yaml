format: 3
setup: tea.org is open, and has a link to an image.
description: |-
  Press C-c C-x C-v. The image cup.svg is drawn in place of the link's text, between the
  heading and "A green one." The same keys bring the link's text back, and the image is gone.
steps:
  - check: link text and no image at first
    shows: file:cup.svg
    hides: "[image"
  - send-keys: C-c C-x C-v
  - check: image replaces link between heading and text
    hides: file:cup.svg
    in_order:
      - "* Cups"
      - "[image cup.svg]"
      - "A green one."
  - send-keys: C-c C-x C-v
  - check: link text back, image gone
    hides: "[image"
    in_order:
      - "* Cups"
      - "file:cup.svg"
      - "A green one."
verdict: passed
