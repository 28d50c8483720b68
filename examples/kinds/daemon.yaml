group: daemon
allow-eval: false
daemon: true
init: (setq initial-buffer-choice (lambda () (get-buffer-create "shared")))
setup: Each client opens the buffer "shared".
tests:
  - name: two clients
    description: |
      Type "one". Open a second client, which shows "one" too, and add " two" there. Close it with
      C-x C-c. The first client is still open, and shows "one two".
