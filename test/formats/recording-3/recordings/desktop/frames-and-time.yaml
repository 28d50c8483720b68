format: 3
steps:
  - paste: early
  - open-frame: terminal
  - focus:
    away: true
  - focus: 0
  - skip-time: 1000
  - send-keys: <f5>
  - check: all has arrived
    styled: early late
    style: not bold, foreground default
    cursor: bar
    faster_than: 30
verdict: passed
