format: 3
description: |-
  Create the file ~/box/fresh.txt with Lisp, behind Dired's back. Dired does
  not list it yet. After you press g it does, above old.txt.
steps:
  - eval-elisp: (write-region "" nil "~/box/fresh.txt" nil 'silent)
  - check: the file exists but is not listed yet
    shows: old.txt
    hides: fresh.txt
    elisp: (file-exists-p "~/box/fresh.txt")
  - send-keys: g
  - check: fresh.txt is listed above old.txt
    in_order:
      - "fresh.txt"
      - "old.txt"
verdict: passed
