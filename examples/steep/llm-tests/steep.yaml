group: steep
requires: [steep]
setup: Open the list of teas with M-x steep. It has Matcha and Oolong, and the row at point is highlighted.
tests:
  - name: add
    description: |
      Press a. At the prompt "Add tea:", "Se" and TAB complete to Sencha. After RET it is
      listed between Matcha and Oolong, with its time, and the highlight stays on Matcha.
  - name: choices
    description: |
      Press a and then TAB. Assam, Darjeeling and Sencha are offered, and the teas that are
      already in the list are not.
  - name: brew
    description: |
      Press b on Matcha. Its state turns to "brewing", and a second later to "ready", with
      the message "Your Matcha is ready".
  - name: remove
    description: |
      Move to Oolong and press d. You are asked "Remove Oolong?". After y, only Matcha is left.
