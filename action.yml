name: hdrlint
description: Check the includes and headers of C and C++ code, and annotate what is found.
branding:
  icon: check-square
  color: blue

inputs:
  args:
    description: Further options and paths, split at white space.
    default: ""
  since:
    description: Report only what is new since the merge base with this ref. Needs the history.
    default: ""
  output-format:
    description: One of full, concise, json, sarif, github, gitlab and junit.
    default: github
  output-file:
    description: Write the findings to this file, and not to the log.
    default: ""
  working-directory:
    description: The folder to run in.
    default: "."

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v5
      with:
        python-version: "3.12"
        update-environment: false

    # With the environment left alone, Python finds libpython only in a runner's default tool
    # cache. So each step says where it is.
    # -I keeps Python from importing modules of the project that is being checked.
    - name: Install hdrlint
      id: install
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        libraries="$(dirname "$PYTHON")/../lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        export LD_LIBRARY_PATH="$libraries"
        "$PYTHON" -I -m venv "$RUNNER_TEMP/hdrlint"
        scripts="$RUNNER_TEMP/hdrlint/bin"
        [ -d "$scripts" ] || scripts="$RUNNER_TEMP/hdrlint/Scripts"
        "$scripts/python" -I -m pip install --quiet "$GITHUB_ACTION_PATH"
        echo "program=$scripts/hdrlint" >> "$GITHUB_OUTPUT"
        echo "libraries=$libraries" >> "$GITHUB_OUTPUT"

    # Inputs arrive as variables, so the shell never reads them as code.
    - name: Run hdrlint
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        HDRLINT: ${{ steps.install.outputs.program }}
        LD_LIBRARY_PATH: ${{ steps.install.outputs.libraries }}
        ARGS: ${{ inputs.args }}
        SINCE: ${{ inputs.since }}
        OUTPUT_FORMAT: ${{ inputs.output-format }}
        OUTPUT_FILE: ${{ inputs.output-file }}
      run: |
        set -f
        "$HDRLINT" check "--output-format=$OUTPUT_FORMAT" \
          ${OUTPUT_FILE:+"--output-file=$OUTPUT_FILE"} ${SINCE:+"--since=$SINCE"} $ARGS
