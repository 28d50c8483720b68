name: UI tests
on:
  push:
  pull_request:
  schedule:
    - cron: "17 3 * * *"
permissions:
  contents: read
jobs:
  replay:
    if: github.event_name != 'schedule'
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        emacs: ["28.2", "29.4", "30.2"]
        shard: [1/2, 2/2]
    steps:
      - uses: actions/checkout@v5
      - uses: OWNER/llm-test@main
        with:
          version: ${{ matrix.emacs }}
          dependencies: steep.el
          shard: ${{ matrix.shard }}
  report:
    needs: replay
    if: always() && github.event_name != 'schedule'
    runs-on: ubuntu-latest
    steps:
      - uses: OWNER/llm-test@main
        with:
          merge: true
  compare:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-latest
    steps:
      # A pull request is checked out as a merge, whose first parent is its base.
      - uses: actions/checkout@v5
        with:
          fetch-depth: 2
      - uses: OWNER/llm-test@main
        with:
          version: "30.2"
          dependencies: steep.el
          compare: HEAD~1
          name: llm-test-differences
  # Each night has a new seed, so a finding there need not come from a recent change.
  explore:
    if: github.event_name == 'schedule'
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: OWNER/llm-test@main
        with:
          version: "30.2"
          dependencies: steep.el
          explore: true
        env:
          LLM_TEST_ACTIONS: 20000
