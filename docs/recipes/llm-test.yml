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
        shard: [1, 2, 3]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/checkout@v4
        with:
          repository: ${{ vars.LLM_TEST_REPOSITORY }}
          path: .llm-test
      - uses: actions/cache@v4
        with:
          path: .llm-test/target
          key: llm-test-${{ runner.os }}-${{ hashFiles('.llm-test/Cargo.lock') }}
      - run: make -C .llm-test emacs all
      - run: make ui-test LLM_TEST=.llm-test
        env:
          LLM_TEST_MODE: replay
          LLM_TEST_CONFINE: 1
          LLM_TEST_SHARD: ${{ matrix.shard }}/3
          LLM_TEST_REPORT_DIR: report
      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: report-${{ matrix.shard }}
          path: report
