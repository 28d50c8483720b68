group: sample
setup: A text buffer is open.
width: 40
height: 12
env: {TZ: UTC, LC_ALL: C.UTF-8}
init: |
  (switch-to-buffer "work")
  (text-mode)
  (setq mode-line-format "%b")
  (insert (propertize "loud" 'face '(:weight bold)) " calm")
tests:
  - name: every step
    description: Each tool works, and each key of a step is read.
  - name: strict
    description: |
      "loud" stands out, and "calm" does not.
      The cursor follows them.
    strict-screens: true
  - description: The word "calm" is bold.
    expected-failure: true
  - name: by hand
    description: Its script has neither prose nor screens.
