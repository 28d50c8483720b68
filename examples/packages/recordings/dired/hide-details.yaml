format: 3
setup: Dired shows ~/box.
description: Press (. The permissions and dates disappear and the names stay. Press ( again, and they are back.
steps:
  - send-keys: (
  - check: permissions gone, names stay
    hides: "-rw-r"
    in_order:
      - "alpha.txt"
      - "attic"
      - "beta.txt"
      - "gamma.md"
  - check: dates gone
    shows: alpha.txt
    hides: Jan 15
  - send-keys: (
  - check: permissions and dates are back
    in_order:
      - "-rw-r"
      - "Jan 15"
      - "alpha.txt"
      - "drwx"
      - "Jan 15"
      - "attic"
      - "-rw-r"
      - "Jan 15"
      - "beta.txt"
      - "-rw-r"
      - "Jan 15"
      - "gamma.md"
verdict: passed
