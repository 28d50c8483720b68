format: 3
setup: It is 09:00, and the diary has an appointment at 10:10.
description: Let an hour pass. The mode line now warns of an appointment in 10 minutes.
steps:
  - check: no warning yet
    hides: App't
  - skip-time: 3600
  - check: the mode line warns
    shows: App't in 10 min
verdict: passed
