group: sample
setup: A text buffer is open.
width: 40
height: 12
env: {TZ: UTC, LC_ALL: C.UTF-8}
init: |
  (switch-to-buffer "work")
  (text-mode)
  (setq mode-line-format "%b")
  (insert (propertize "loud" 'font-lock-face '(:weight bold :foreground "#d02040")) " calm")
tests:
  - description: |
      "loud" is bold and "calm" is plain. A long line wraps, and a drag selects.
      After a restart the text is as at first.
    strict-screens: true
  - description: The word "calm" is bold.
    expected-failure: true
