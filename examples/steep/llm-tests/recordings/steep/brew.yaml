format: 3
setup: Open the list of teas with M-x steep. It has Matcha and Oolong, and the row at point is highlighted.
description: |-
  Press b on Matcha. Its state turns to "brewing", and a second later to "ready", with
  the message "Your Matcha is ready".
steps:
  - run-command: steep
  - send-keys: b
  - check: Matcha is brewing
    rows:
      - "‸«a#Matcha         0:01     brewing→»"
    pin: styled
  - check: Matcha is ready, with the message
    rows:
      - "‸«a#Matcha         0:01     ready→»"
    pin: styled
    shows: Your Matcha is ready
    timeout: 4
verdict: passed
