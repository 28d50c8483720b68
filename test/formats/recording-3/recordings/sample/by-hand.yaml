format: 3
steps:
  # The shortest script has one check.
  - {check: both words are there, rows: [loud calm]}
verdict: passed
