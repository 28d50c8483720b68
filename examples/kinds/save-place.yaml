group: save place
allow-eval: false
files:
  poem.txt: |
    first line
    second line
    third line
init: (save-place-mode 1)
tests:
  - name: across a restart
    description: |
      Open ~/poem.txt, where the cursor is on the first line, and move to the third. Restart
      Emacs and open the file again. The cursor is on the third line.
