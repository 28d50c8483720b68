group: desktop
daemon: true
width: 40
height: 12
init: |
  (setq initial-buffer-choice (lambda () (get-buffer-create "work")))
  (run-at-time 900 nil (lambda () (with-current-buffer "work" (insert " late"))))
  (global-set-key [f5] (lambda () (interactive) (send-string-to-terminal "\e[6 q")))
tests:
  - name: frames and time
    description: A paste, a second frame, the focus, a skip and the cursor's shape.
