group: steep
requires: [steep]
setup: |
  Open the list of teas with M-x steep. The buffer *steep*, in Steep mode, has the
  columns Tea, Time and State, and under them just Matcha 0:01 dry and Oolong 5:00 dry.
  The cursor is on Matcha, and only that row is highlighted.
tests:
  - name: add
    description: |
      Press a. The prompt reads "Add tea:". Type "Se" and press TAB. The name completes
      to Sencha. After RET the list has just Matcha, Sencha (1:00, dry) and Oolong, in
      that order and in aligned columns. The cursor and the highlight stay on Matcha.
  - name: choices
    description: |
      Press a and then TAB. Assam, Darjeeling and Sencha are offered, and the
      teas that are already in the list are not. The input stays empty and the list unchanged.
  - name: brew
    description: |
      Press b on Matcha. Its state turns to "brewing", and a second later to
      "ready", with the message "Your Matcha is ready". Oolong stays "dry".
      The cursor and the highlight stay on Matcha throughout.
  - name: remove
    description: |
      Move to Oolong, which becomes highlighted in place of Matcha, and press d. You are
      asked "Remove Oolong?", with both teas still listed. After y, only Matcha is left,
      with the cursor and the highlight on it.
