group: dired refresh
files:
  box/old.txt: old
env: {LC_ALL: C.UTF-8}
init: (dired "~/box")
mask:
  - '[-d][-rwx]{9}\S* .* (\d\d:\d\d|\d{4}) '
  - '(available|used in directory) .*|\(.* available\)'
tests:
  - name: new file
    description: |
      Create the file ~/box/fresh.txt with Lisp, behind Dired's back. Dired does
      not list it yet. After you press g it does, above old.txt.
