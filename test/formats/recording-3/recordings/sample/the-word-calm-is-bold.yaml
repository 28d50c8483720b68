format: 3
setup: A text buffer is open.
description: The word "calm" is bold.
steps:
  - check: bold
    styled: calm
    style: bold
    timeout: 0
    result: fails
verdict: failed
