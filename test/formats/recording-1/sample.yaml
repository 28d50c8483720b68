# The recordings beside this file were made from a script, in format 1. Every
# later release must replay them, so they are never recorded again.
group: format 1
setup: Use the buffer that is open.
requires: [hl-line]
files:
  notes.txt: |
    one
    two
init: (find-file "notes.txt") (hl-line-mode)
tests:
  - Every kind of step and of evidence.
  - description: An expected failure.
    expected-failure: true
    allow-eval: false
