format: 3
setup: Dired shows ~/box.
description: |-
  Press C-x C-q, edit the name beta.txt to delta.txt and press C-c C-c. Dired is
  read-only again and lists delta.txt. On disk delta.txt exists and beta.txt does not.
steps:
  - send-keys: n n C-x C-q
  - check: editable, on beta.txt
    cursor_line: beta.txt
    elisp: (and (eq major-mode 'wdired-mode) (not buffer-read-only))
  - send-keys: C-d C-d C-d C-d
  - type-text: delta
  - send-keys: C-c C-c
  - check: read-only Dired lists delta.txt
    shows: " delta.txt"
    hides: " beta.txt"
    elisp: (and (eq major-mode 'dired-mode) buffer-read-only)
  - check: renamed on disk
    elisp: (and (file-exists-p "~/box/delta.txt") (not (file-exists-p "~/box/beta.txt")))
verdict: passed
