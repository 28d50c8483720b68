format: 3
setup: Dired shows ~/box.
description: |-
  Press C on gamma.md and give the name zeta.md. Without a refresh, Dired lists both files.
  RET on zeta.md shows "The third letter."
steps:
  - send-keys: n n n
  - check: on gamma.md, no zeta.md yet
    hides: zeta.md
    cursor_line: gamma.md
  - send-keys: C
  - type-text: "zeta.md\n"
  - check: Dired lists gamma.md
    shows: " gamma.md"
  - check: Dired lists both files without a refresh
    shows: " zeta.md"
    elisp: (and (derived-mode-p 'dired-mode) (string-match-p " zeta\\.md$" (buffer-string)) (string-match-p " gamma\\.md$" (buffer-string)))
  - send-keys: M-< C-s z e t a . m d RET
  - check: on zeta.md
    cursor_line: zeta.md
  - send-keys: RET
  - check: zeta.md shows the copied text
    shows: The third letter.
    elisp: (equal (file-name-nondirectory buffer-file-name) "zeta.md")
verdict: passed
