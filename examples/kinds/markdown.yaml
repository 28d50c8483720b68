group: markdown
allow-eval: false
requires: [markdown-mode]
files:
  notes.md: |
    # Shopping

    Buy **ripe** pears and `salt` today.
init: (find-file "~/notes.md")
setup: notes.md is open in markdown-mode.
tests:
  - name: faces
    description: |
      "Shopping" is drawn as a heading of level 1, and "ripe" in markdown-mode's face for
      bold. "pears" is plain. Go to the end of the buffer and type *soon*. "soon" is italic.
