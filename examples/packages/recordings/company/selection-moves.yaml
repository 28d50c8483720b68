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
  Type "pla" and wait for the popup, in which planet is the selected candidate.
  After the down arrow, plankton alone has the selection's colour and planet does not.
  The rows and the text stay as they were.
steps:
  - type-text: pla
  - check: the popup's whole rows stand under a plain pla, with the cursor after it, and a lighter
    matches: '\Apla\nplanet\nplankton\nplantain\nplasma\n+.*\bText [^\s)].*\z'
    plain: "pla\n"
    cursor_line: pla
    elisp: (and (eobp) (= (line-number-at-pos) 1) (= (current-column) 3))
    window: 0
    timeout: 4
  - check: the whole row of planet is selected
    styled: "planet   "
    style: "background #add8e6"
    window: 0
    timeout: 0.2
  - check: the rest of planet is black
    styled: "net   "
    style: "foreground #000000, background #add8e6"
    window: 0
    timeout: 0.2
  - check: the whole row of plankton is unselected
    styled: "plankton "
    style: "background #fff8dc"
    window: 0
    timeout: 0.2
  - check: the rest of plankton is black
    styled: "nkton "
    style: "foreground #000000, background #fff8dc"
    window: 0
    timeout: 0.2
  - check: the whole row of plantain is unselected
    styled: "plantain "
    style: "background #fff8dc"
    window: 0
    timeout: 0.2
  - check: the rest of plantain is black
    styled: "ntain "
    style: "foreground #000000, background #fff8dc"
    window: 0
    timeout: 0.2
  - check: the whole row of plasma is unselected
    styled: "plasma   "
    style: "background #fff8dc"
    window: 0
    timeout: 0.2
  - check: the rest of plasma is black
    styled: "sma   "
    style: "foreground #000000, background #fff8dc"
    window: 0
    timeout: 0.2
  - check: the typed part is dark red in the selected row
    styled: "\npla"
    style: "foreground #8b0000, background #add8e6"
    window: 0
    timeout: 0.2
  - check: the typed part is dark red in the other rows
    styled: "\npla"
    style: "foreground #8b0000, background #fff8dc"
    window: 0
    timeout: 0.2
  - check: the box is even, with no scroll bar or other styling
    elisp: (let* ((s (mapconcat (lambda (o) (or (overlay-get o (quote after-string)) (overlay-get o (quote display)) "")) (overlays-in (point-min) (point-max)) "")) (rows (seq-filter (lambda (r) (string-match-p "[a-z]" r)) (split-string s "\n")))) (and (= (length rows) 4) (seq-every-p (lambda (r) (and (= (length r) (1+ (max 8 company-tooltip-minimum-width))) (seq-every-p (lambda (i) (seq-every-p (lambda (f) (memq f (quote (company-tooltip company-tooltip-selection company-tooltip-common company-tooltip-common-selection)))) (flatten-tree (list (get-text-property i (quote face) r) (get-text-property i (quote font-lock-face) r))))) (number-sequence 0 (1- (length r)))))) rows)))
    timeout: 0.2
  - check: the echo area is empty
    lacks: '\S'
    window: 1
    timeout: 0.2
  - send-keys: <down>
  - check: the popup's whole rows stand under a plain pla, with the cursor after it, and a lighter
    matches: '\Apla\nplanet\nplankton\nplantain\nplasma\n+.*\bText [^\s)].*\z'
    plain: "pla\n"
    cursor_line: pla
    elisp: (and (eobp) (= (line-number-at-pos) 1) (= (current-column) 3))
    window: 0
    timeout: 0.2
  - check: the whole row of planet is unselected
    styled: "planet   "
    style: "background #fff8dc"
    window: 0
    timeout: 0.2
  - check: the rest of planet is black
    styled: "net   "
    style: "foreground #000000, background #fff8dc"
    window: 0
    timeout: 0.2
  - check: the whole row of plankton is selected
    styled: "plankton "
    style: "background #add8e6"
    window: 0
    timeout: 0.2
  - check: the rest of plankton is black
    styled: "nkton "
    style: "foreground #000000, background #add8e6"
    window: 0
    timeout: 0.2
  - check: the whole row of plantain is unselected
    styled: "plantain "
    style: "background #fff8dc"
    window: 0
    timeout: 0.2
  - check: the rest of plantain is black
    styled: "ntain "
    style: "foreground #000000, background #fff8dc"
    window: 0
    timeout: 0.2
  - check: the whole row of plasma is unselected
    styled: "plasma   "
    style: "background #fff8dc"
    window: 0
    timeout: 0.2
  - check: the rest of plasma is black
    styled: "sma   "
    style: "foreground #000000, background #fff8dc"
    window: 0
    timeout: 0.2
  - check: the typed part is dark red in the selected row
    styled: "\npla"
    style: "foreground #8b0000, background #add8e6"
    window: 0
    timeout: 0.2
  - check: the typed part is dark red in the other rows
    styled: "\npla"
    style: "foreground #8b0000, background #fff8dc"
    window: 0
    timeout: 0.2
  - check: the box is even, with no scroll bar or other styling
    elisp: (let* ((s (mapconcat (lambda (o) (or (overlay-get o (quote after-string)) (overlay-get o (quote display)) "")) (overlays-in (point-min) (point-max)) "")) (rows (seq-filter (lambda (r) (string-match-p "[a-z]" r)) (split-string s "\n")))) (and (= (length rows) 4) (seq-every-p (lambda (r) (and (= (length r) (1+ (max 8 company-tooltip-minimum-width))) (seq-every-p (lambda (i) (seq-every-p (lambda (f) (memq f (quote (company-tooltip company-tooltip-selection company-tooltip-common company-tooltip-common-selection)))) (flatten-tree (list (get-text-property i (quote face) r) (get-text-property i (quote font-lock-face) r))))) (number-sequence 0 (1- (length r)))))) rows)))
    timeout: 0.2
  - check: the echo area is empty
    lacks: '\S'
    window: 1
    timeout: 0.2
verdict: passed
