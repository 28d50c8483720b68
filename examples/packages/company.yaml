group: company
requires: [company]
init: |
  (switch-to-buffer "work")
  (text-mode)
  (setq company-backends '(company-capf))
  (add-hook 'completion-at-point-functions
            (lambda ()
              (let ((word (bounds-of-thing-at-point 'word)))
                (when word
                  (list (car word) (cdr word)
                        '("planet" "plankton" "plantain" "plasma" "marigold" "marinade")))))
            nil t)
  (company-mode)
setup: |
  Company is on in an empty buffer. It knows the words planet, plankton, plantain,
  plasma, marigold and marinade.
  The popup is an even box right under the word, with one candidate to a row, lined up
  with the word, one blank column after the longest, and no scroll bar. The selected row
  is light blue and the others cornsilk. The typed part of each is dark red and the rest
  black, with no other styling. An open popup follows each key at once. Throughout, the
  buffer's text is plain with the cursor at its end, the echo area is empty, and the
  mode line has a lighter for Company.
tests:
  - name: popup
    description: |
      Type "pl" and pause: there is no popup yet. Type "a" and pause. A popup lists just
      planet, plankton, plantain and plasma in that order, with planet selected.
  - name: accept
    description: |
      Type "pla" and wait for the popup. Press the down arrow twice, selecting plankton and
      then plantain while the text stays "pla", and then RET.
      The buffer holds just "plantain", and the popup is gone and stays away.
  - name: narrow
    description: |
      Type "pla" and wait for the popup, then type "n". plasma leaves the popup, and
      the other three words stay in place, with "plan" dark red and planet selected.
  - name: common part
    description: |
      Type "mar" and wait for the popup. TAB extends the text to "mari", which both
      candidates share, and the popup still offers marigold, selected, and marinade,
      now with "mari" dark red.
  - name: abort
    description: |
      Type "pla" and wait for the popup. C-g closes it and leaves just "pla" in the buffer.
      The popup does not come back.
  - name: selection moves
    description: |
      Type "pla" and wait for the popup, in which planet is the selected candidate.
      After the down arrow, plankton alone has the selection's colour and planet does not.
      The rows and the text stay as they were.
