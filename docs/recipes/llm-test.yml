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
      - uses: purcell/setup-emacs@master
        with:
          version: ${{ matrix.emacs }}
      # Install your package's dependencies here, or leave this step out.
      - run: emacs --batch --eval "(progn (package-refresh-contents) (package-install 'dash))"
      - uses: OWNER/llm-test@main
        with:
          shard: ${{ matrix.shard }}
          label: ${{ matrix.emacs }}
  report:
    needs: replay
    if: always() && github.event_name != 'schedule'
    runs-on: ubuntu-latest
    steps:
      - uses: OWNER/llm-test@main
        with:
          merge: true
  # Each night has a new seed, so a finding there need not come from a recent change.
  explore:
    if: github.event_name == 'schedule'
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: purcell/setup-emacs@master
        with:
          version: "30.2"
      - run: emacs --batch --eval "(progn (package-refresh-contents) (package-install 'dash))"
      - uses: OWNER/llm-test@main
        with:
          explore: true
        env:
          LLM_TEST_ACTIONS: 20000
