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
      Type "pl" and pause: there is no popup yet. After "a", a popup under the word lists the
      four words that start so, with the first selected.
  - name: accept
    description: |
      Type "pla" and wait for the popup. The down arrow, pressed twice, selects plantain.
      RET inserts it and closes the popup.
  - name: narrow
    description: |
      Type "pla" and wait for the popup, then type "n". plasma leaves the popup, and "plan" is
      marked in the other three words.
  - name: common part
    description: |
      Type "mar" and wait for the popup. TAB extends the text to "mari", which both candidates
      share, and the popup still offers them.
  - name: abort
    description: |
      Type "pla" and wait for the popup. C-g closes it for good, and leaves "pla" in the buffer.
  - name: selection moves
    description: |
      Type "pla" and wait for the popup. The down arrow moves the selection from planet to
      plankton, and the text stays "pla".
