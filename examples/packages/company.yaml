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
tests:
  - name: popup
    description: |
      Type "pla" and pause. A popup lists planet, plankton, plantain and plasma in that
      order, and no word that starts with m.
  - name: accept
    description: |
      Type "pla" and wait for the popup. Press the down arrow twice and then RET.
      The buffer holds just "plantain", and the popup is gone.
  - name: narrow
    description: |
      Type "pla" and wait for the popup, then type "n". plasma leaves the popup, and
      the other three words stay.
  - name: common part
    description: |
      Type "mar" and wait for the popup. TAB extends the text to "mari", which both
      candidates share, and the popup still offers marigold and marinade.
  - name: abort
    description: |
      Type "pla" and wait for the popup. C-g closes it and leaves just "pla" in the buffer.
  - name: selection moves
    description: |
      Type "pla" and wait for the popup, in which planet is the selected candidate.
      After the down arrow, plankton has the selection's colour and planet does not.
