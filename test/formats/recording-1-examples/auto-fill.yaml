group: auto-fill
init: |
  (switch-to-buffer "list")
  (text-mode)
  (setq fill-column 30
        adaptive-fill-regexp " *\\([0-9]+\\. +\\)?")
  (auto-fill-mode)
tests:
  - name: numbered list
    description: |
      Type "1. Warm the pot before you put the leaves in it and pour the water."
      The item breaks into lines of at most 30 columns, and the lines after the
      first are indented to start under "Warm".
