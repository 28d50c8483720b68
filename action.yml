name: llm-test
description: Replay an Emacs package's UI tests, explore the package, or merge the reports of several jobs.
inputs:
  shard:
    description: As in 2/3, the second of three parts. By default all tests run.
    default: 1/1
  merge:
    description: With true, no test runs, and the reports of the other jobs become one.
    default: "false"
  explore:
    description: With true, no test runs, and generated keys look for crashes in the package.
    default: "false"
  emacs:
    description: The command that starts Emacs with the package's dependencies, such as `eask emacs` or `eldev emacs`.
    default: ""
  load:
    description: A Lisp file that registers the specs. By default they are those in llm-tests/.
    default: ""
  name:
    description: The name of the merged report. Those of the shards begin with it.
    default: llm-test-report
  label:
    description: Tells jobs with the same shard apart, as with several versions of Emacs.
    default: all
runs:
  using: composite
  steps:
    - id: prepare
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/action" prepare'
      env:
        INPUT_SHARD: ${{ inputs.shard }}
    - uses: actions/cache@v5
      with:
        path: ${{ runner.temp }}/llm-test/module
        key: ${{ steps.prepare.outputs.key }}
    - shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/action" build'
    - if: inputs.merge != 'true'
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/action" replay'
      env:
        INPUT_EMACS: ${{ inputs.emacs }}
        INPUT_EXPLORE: ${{ inputs.explore }}
        INPUT_SHARD: ${{ inputs.shard }}
        INPUT_LOAD: ${{ inputs.load }}
    - if: inputs.merge == 'true'
      uses: actions/download-artifact@v7
      with:
        pattern: ${{ inputs.name }}-part-*
        path: ${{ runner.temp }}/llm-test/parts
    - if: inputs.merge == 'true'
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/action" merge'
    - if: always()
      uses: actions/upload-artifact@v6
      with:
        name: ${{ inputs.merge == 'true' && inputs.name || format('{0}-part-{1}-{2}', inputs.name, inputs.label, steps.prepare.outputs.part) }}
        path: ${{ runner.temp }}/llm-test/report
        overwrite: true
