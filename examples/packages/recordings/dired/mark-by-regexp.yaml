format: 3
setup: Dired shows ~/box.
description: |-
  Press % m and give "txt$". alpha.txt and beta.txt are marked with *, and gamma.md
  is not. U removes all marks.
steps:
  - send-keys: "% m"
  - type-text: "txt$\n"
  - check: alpha.txt and beta.txt marked, gamma.md not
    in_order:
      - "* -rw"
      - "alpha.txt"
      - "* -rw"
      - "beta.txt"
    elisp: (let ((s (buffer-string))) (and (string-match-p "^\\* .* alpha\\.txt$" s) (string-match-p "^\\* .* beta\\.txt$" s) (string-match-p "^  .* gamma\\.md$" s)))
  - send-keys: U
  - check: all marks removed
    hides: "* -rw"
    in_order:
      - "alpha.txt"
      - "beta.txt"
      - "gamma.md"
    elisp: (not (string-match-p "^[^ \n]" (buffer-string)))
verdict: passed
