format: 3
setup: |-
  Company is on in an empty buffer. It knows the words planet, plankton, plantain,
  plasma, marigold and marinade.
  The popup is an even box right under the word, with one candidate to a row, lined up
  with the word, one blank column after the longest, and no scroll bar. The selected row
  is light blue and the others cornsilk. The typed part of each is dark red and the rest
  black, with no other styling. An open popup follows each key at once. Throughout, the
  buffer's text is plain with the cursor at its end, the echo area is empty, and the
  mode line has a lighter for Company.
description: |-
  Type "mar" and wait for the popup. TAB extends the text to "mari", which both
  candidates share, and the popup still offers marigold, selected, and marinade,
  now with "mari" dark red.
steps:
  - type-text: mar
  - check: the popup's whole rows stand under a plain mar, with the cursor after it, and a lighter
    matches: '\Amar\nmarigold\nmarinade\n+.*\bText [^\s)].*\z'
    plain: "mar\n"
    cursor_line: mar
    elisp: (and (eobp) (= (line-number-at-pos) 1) (= (current-column) 3))
    window: 0
    timeout: 4
  - check: the whole row of marigold is selected
    styled: "marigold "
    style: "background #add8e6"
    window: 0
    timeout: 0.2
  - check: the rest of marigold is black
    styled: "igold "
    style: "foreground #000000, background #add8e6"
    window: 0
    timeout: 0.2
  - check: the whole row of marinade is unselected
    styled: "marinade "
    style: "background #fff8dc"
    window: 0
    timeout: 0.2
  - check: the rest of marinade is black
    styled: "inade "
    style: "foreground #000000, background #fff8dc"
    window: 0
    timeout: 0.2
  - check: the typed part is dark red in the selected row
    styled: "\nmar"
    style: "foreground #8b0000, background #add8e6"
    window: 0
    timeout: 0.2
  - check: the typed part is dark red in the other rows
    styled: "\nmar"
    style: "foreground #8b0000, background #fff8dc"
    window: 0
    timeout: 0.2
  - check: the box is even, with no scroll bar or other styling
    elisp: (let* ((s (mapconcat (lambda (o) (or (overlay-get o (quote after-string)) (overlay-get o (quote display)) "")) (overlays-in (point-min) (point-max)) "")) (rows (seq-filter (lambda (r) (string-match-p "[a-z]" r)) (split-string s "\n")))) (and (= (length rows) 2) (seq-every-p (lambda (r) (and (= (length r) (1+ (max 8 company-tooltip-minimum-width))) (seq-every-p (lambda (i) (seq-every-p (lambda (f) (memq f (quote (company-tooltip company-tooltip-selection company-tooltip-common company-tooltip-common-selection)))) (flatten-tree (list (get-text-property i (quote face) r) (get-text-property i (quote font-lock-face) r))))) (number-sequence 0 (1- (length r)))))) rows)))
    timeout: 0.2
  - check: the echo area is empty
    lacks: '\S'
    window: 1
    timeout: 0.2
  - send-keys: TAB
  - check: the popup's whole rows stand under a plain mari, with the cursor after it, and a lighter
    matches: '\Amari\nmarigold\nmarinade\n+.*\bText [^\s)].*\z'
    plain: "mari\n"
    cursor_line: mari
    elisp: (and (eobp) (= (line-number-at-pos) 1) (= (current-column) 4))
    window: 0
    timeout: 0.2
  - check: the whole row of marigold is selected
    styled: "marigold "
    style: "background #add8e6"
    window: 0
    timeout: 0.2
  - check: the rest of marigold is black
    styled: "gold "
    style: "foreground #000000, background #add8e6"
    window: 0
    timeout: 0.2
  - check: the whole row of marinade is unselected
    styled: "marinade "
    style: "background #fff8dc"
    window: 0
    timeout: 0.2
  - check: the rest of marinade is black
    styled: "nade "
    style: "foreground #000000, background #fff8dc"
    window: 0
    timeout: 0.2
  - check: the typed part is dark red in the selected row
    styled: "\nmari"
    style: "foreground #8b0000, background #add8e6"
    window: 0
    timeout: 0.2
  - check: the typed part is dark red in the other rows
    styled: "\nmari"
    style: "foreground #8b0000, background #fff8dc"
    window: 0
    timeout: 0.2
  - check: the box is even, with no scroll bar or other styling
    elisp: (let* ((s (mapconcat (lambda (o) (or (overlay-get o (quote after-string)) (overlay-get o (quote display)) "")) (overlays-in (point-min) (point-max)) "")) (rows (seq-filter (lambda (r) (string-match-p "[a-z]" r)) (split-string s "\n")))) (and (= (length rows) 2) (seq-every-p (lambda (r) (and (= (length r) (1+ (max 8 company-tooltip-minimum-width))) (seq-every-p (lambda (i) (seq-every-p (lambda (f) (memq f (quote (company-tooltip company-tooltip-selection company-tooltip-common company-tooltip-common-selection)))) (flatten-tree (list (get-text-property i (quote face) r) (get-text-property i (quote font-lock-face) r))))) (number-sequence 0 (1- (length r)))))) rows)))
    timeout: 0.2
  - check: the echo area is empty
    lacks: '\S'
    window: 1
    timeout: 0.2
verdict: passed
