name: llm-test
description: Replay an Emacs package's UI tests, explore the package, compare it with a revision, or merge the reports of several jobs.
inputs:
  version:
    description: The version of Emacs to install, such as 30.2. It has X, for graphical specs. By default the job's own Emacs is used.
    default: ""
  dependencies:
    description: The package's main file. What its Package-Requires names is installed first.
    default: ""
  folder:
    description: The package's folder, if that is not the repository's top.
    default: .
  shard:
    description: As in 2/3, the second of three parts. By default all tests run.
    default: 1/1
  merge:
    description: With true, no test runs, and the reports of the other jobs become one.
    default: "false"
  explore:
    description: With true, no test runs, and generated keys look for crashes in the package.
    default: "false"
  compare:
    description: A git revision, such as HEAD~1. With one, no test runs, and the job's summary shows what has changed on the screen since.
    default: ""
  emacs:
    description: The command that starts Emacs with the package's dependencies, such as `eask emacs` or `eldev emacs`.
    default: ""
  load:
    description: A Lisp file that registers the specs. By default they are those in llm-tests/.
    default: ""
  name:
    description: The name of the merged report. Those of the other jobs begin with it.
    default: llm-test-report
  label:
    description: What the merged report calls this job. By default that is its version of Emacs.
    default: ""
runs:
  using: composite
  steps:
    - id: prepare
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/action" prepare'
      env:
        INPUT_VERSION: ${{ inputs.version }}
        INPUT_SHARD: ${{ inputs.shard }}
        INPUT_LABEL: ${{ inputs.label }}
        JOB_INDEX: ${{ strategy.job-index }}
    - id: cache
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/llm-test/module
        key: ${{ steps.prepare.outputs.key }}
    - shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/action" build'
    # actions/cache itself would save only at the end of a green job.
    - if: steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/llm-test/module
        key: ${{ steps.prepare.outputs.key }}
    - if: inputs.merge != 'true'
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/action" replay'
      working-directory: ${{ inputs.folder }}
      env:
        INPUT_COMPARE: ${{ inputs.compare }}
        INPUT_DEPENDENCIES: ${{ inputs.dependencies }}
        INPUT_EMACS: ${{ inputs.emacs }}
        INPUT_EXPLORE: ${{ inputs.explore }}
        INPUT_LABEL: ${{ inputs.label }}
        INPUT_LOAD: ${{ inputs.load }}
        INPUT_SHARD: ${{ inputs.shard }}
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
        name: ${{ inputs.merge == 'true' && inputs.name || format('{0}-part-{1}', inputs.name, steps.prepare.outputs.part) }}
        path: ${{ runner.temp }}/llm-test/report
        overwrite: true
