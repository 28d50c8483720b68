group: posframe
display: graphical
allow-eval: false
requires: [posframe]
init: |
  (defun show-steeping-time ()
    (interactive)
    (posframe-show " steeping" :position (line-beginning-position) :background-color "#ffe0a0"
                   :string (format "%s\nsteeps for 3 minutes" (current-word))))
  (global-set-key [f5] #'show-steeping-time)
  (global-set-key [f6] #'posframe-hide-all)
  (switch-to-buffer "teas")
  (insert "Sencha\nOolong\nAssam\nRooibos\n")
  (goto-char (point-min))
setup: A buffer lists four teas, and the cursor is on Sencha.
tests:
  - name: popup
    description: |
      Press F5. A popup on a #ffe0a0 background says that Sencha "steeps for 3 minutes". It
      covers Oolong and Assam, and leaves Rooibos in sight. F6 takes it away, and they are back.
