group: steep
requires: [steep]
setup: Open the list of teas with M-x steep.
tests:
  - name: add
    description: |
      Press a, type "Se" and press TAB. The name completes to Sencha.
      After RET the list has Matcha, Sencha and Oolong, in that order.
  - name: choices
    description: |
      Press a and then TAB. Assam, Darjeeling and Sencha are offered, and the
      teas that are already in the list are not.
  - name: brew
    description: |
      Press b on Matcha. Its state turns to "brewing", and a second later to
      "ready", with the message "Your Matcha is ready". Oolong stays "dry".
  - name: remove
    description: |
      Move to Oolong, which becomes highlighted, and press d. You are asked
      "Remove Oolong?". After y, only Matcha is left.
