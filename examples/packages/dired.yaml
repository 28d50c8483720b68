group: dired
files:
  box/alpha.txt: The first letter.
  box/beta.txt: The second letter.
  box/gamma.md: The third letter.
  box/attic/lamp.txt: An old lamp.
env: {LC_ALL: C.UTF-8}
init: (dired "~/box")
setup: Dired shows ~/box.
mask:
  - '[-d][-rwx]{9}\S* .* (\d\d:\d\d|\d{4}) '
  - '(available|used in directory) .*|\(.* available\)'
tests:
  - name: rename through wdired
    description: |
      Press C-x C-q, edit the name beta.txt to delta.txt and press C-c C-c. Dired is
      read-only again and lists delta.txt. On disk delta.txt exists and beta.txt does not.
  - name: flag and delete
    description: |
      Press d on alpha.txt. Its line is flagged with D, and the cursor moves to the next line.
      Press x, which asks for confirmation, and confirm. alpha.txt is gone from the list and from the disk.
  - name: mark by regexp
    description: |
      Press % m and give "txt$". alpha.txt and beta.txt are marked with *, and gamma.md
      is not. U removes all marks.
  - name: enter and leave a folder
    description: |
      Press RET on attic. Dired lists lamp.txt and not alpha.txt. After ^ it lists
      alpha.txt again, with the cursor on attic.
  - name: copy
    description: |
      Press C on gamma.md and give the name zeta.md. Without a refresh, Dired lists both files.
      RET on zeta.md shows "The third letter."
  - name: hide details
    description: |
      Press (. The permissions and dates disappear and the names stay. Press ( again, and they are back.
