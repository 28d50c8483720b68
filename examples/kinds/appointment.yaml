group: appointment
allow-eval: false
now: 2031-03-04 09:00
width: 100
env: {TZ: UTC, LC_ALL: C.UTF-8}
files: {diary: "March 4, 2031 10:10 Water the ferns\n"}
init: |
  (setq diary-file "~/diary" appt-display-diary nil appt-display-format 'echo)
  (appt-activate 1)
setup: It is 09:00, and the diary has an appointment at 10:10.
tests:
  - name: an hour later
    description: |
      Let an hour pass. The mode line now warns of an appointment in 10 minutes.
