name: Set up Foothill
description: Install Foothill, the CANN operator stack for CPUs, and point the job's later steps at it.

inputs:
  torch:
    description: Whether to install torch and torch-npu too, as true or false.
    default: "false"
  wheel:
    description: >-
      The path of a wheel to install. Without it, the action takes the wheel of the release that its tag names, and at
      any other ref it builds one.
    default: ""

outputs:
  toolkit:
    description: The toolkit's root, which has include/, lib64/ and bin/.
    value: ${{ steps.install.outputs.toolkit }}

runs:
  using: composite
  steps:
    - id: key
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/.github/action/steps.sh" key
    - id: restore
      if: inputs.wheel == ''
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/foothill-wheel
        key: foothill-wheel-${{ steps.key.outputs.key }}
    - if: inputs.wheel == '' && steps.restore.outputs.cache-hit != 'true'
      shell: bash
      env:
        REPOSITORY: ${{ github.action_repository }}
        REF: ${{ github.action_ref }}
        GH_TOKEN: ${{ github.token }}
      run: bash "$GITHUB_ACTION_PATH/.github/action/steps.sh" fetch
    # At once, since the job's own tests may fail.
    - if: inputs.wheel == '' && steps.restore.outputs.cache-hit != 'true'
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/foothill-wheel
        key: foothill-wheel-${{ steps.key.outputs.key }}
    - uses: actions/cache@v5
      with:
        path: ${{ runner.temp }}/foothill-cache
        key: foothill-builds-${{ steps.key.outputs.key }}-${{ github.job }}-${{ github.sha }}
        restore-keys: foothill-builds-${{ steps.key.outputs.key }}-${{ github.job }}-
    - id: install
      shell: bash
      env:
        WHEEL: ${{ inputs.wheel }}
        TORCH: ${{ inputs.torch }}
      run: bash "$GITHUB_ACTION_PATH/.github/action/steps.sh" install
