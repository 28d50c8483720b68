name: UI tests
on: [push, pull_request]
permissions:
  contents: read
jobs:
  replay:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1/3, 2/3, 3/3]
    steps:
      - uses: actions/checkout@v5
      - uses: OWNER/llm-test@main
        with:
          shard: ${{ matrix.shard }}
        env:
          LLM_TEST_CONFINE: 1
  report:
    needs: replay
    if: always()
    runs-on: ubuntu-latest
    steps:
      - uses: OWNER/llm-test@main
        with:
          merge: true
