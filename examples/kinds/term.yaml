group: term
allow-eval: false
height: 16
files:
  pager: |
    #!/bin/sh
    seq -f 'row %03g' 200 | less
init: (setq explicit-shell-file-name (expand-file-name "~/pager"))
setup: M-x term offers a script that shows the rows 001 to 200 in less.
tests:
  - name: search in less
    description: |
      Run M-x term and accept its program. less shows "row 001". Type /row 150 and RET. That
      row comes into view with the match in inverse video, and "row 001" is gone.
