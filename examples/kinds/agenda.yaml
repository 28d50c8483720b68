group: agenda
allow-eval: false
now: 2031-03-04 09:00
env: {TZ: UTC, LC_ALL: C.UTF-8}
requires: [org-agenda]
files:
  plan.org: |
    * TODO Water the ferns
      SCHEDULED: <2031-03-04 Tue>
    * TODO Sweep the porch
      SCHEDULED: <2031-03-05 Wed>
init: (setq org-agenda-files '("~/plan.org") org-agenda-span 'day)
tests:
  - name: today and tomorrow
    description: |
      Run M-x org-agenda-list. It shows Tuesday, 4 March 2031 with "Water the ferns", and not
      "Sweep the porch". After f it shows Wednesday with "Sweep the porch".
