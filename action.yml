name: toolselect
description: Judge a pull request's edits to tool descriptions, and keep the verdict in one comment.

inputs:
  suite:
    description: The suite file. The default is the only cases/*.yaml.
    default: ""
  base:
    description: A ref to compare with, outside a pull request. In one, the base is its merge base.
    default: ""
  live:
    description: Ask for the answers that are not recorded. The provider keys come from the step's env.
    default: "false"
  max-cost:
    description: With live, the most to spend, in US dollars.
    default: ""
  max-requests:
    description: With live, the most requests to send.
    default: ""
  blocking:
    description: Fail the step on a regression, or when there is no verdict.
    default: "true"
  comment:
    description: Keep one comment on the pull request up to date.
    default: "true"
  sync:
    description: Refresh the snapshots of servers and modules, which runs their code. Never done for a fork beside secrets.
    default: "true"
  github-token:
    description: The token that writes the comment.
    default: ${{ github.token }}

outputs:
  verdict:
    description: The verdict, or error.
    value: ${{ steps.compare.outputs.verdict }}
  exit-code:
    description: The exit code of toolselect compare, also when not blocking.
    value: ${{ steps.compare.outputs.exit-code }}

runs:
  using: composite
  steps:
    # -I keeps Python from importing anything out of the checkout, which may be a fork's.
    - id: install
      shell: bash
      run: |
        python=python3
        if ! python3 -I -c 'import toolselect.action' 2>/dev/null; then
          python3 -I -m venv --system-site-packages "$RUNNER_TEMP/toolselect"
          python="$RUNNER_TEMP/toolselect/bin/python"
          "$python" -I -m pip install --quiet "${GITHUB_ACTION_PATH}[mcp]"
        fi
        echo "python=$python" >> "$GITHUB_OUTPUT"
    - id: compare
      shell: bash
      env:
        PYTHON: ${{ steps.install.outputs.python }}
        INPUT_SUITE: ${{ inputs.suite }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_LIVE: ${{ inputs.live }}
        INPUT_MAX_COST: ${{ inputs.max-cost }}
        INPUT_MAX_REQUESTS: ${{ inputs.max-requests }}
        INPUT_BLOCKING: ${{ inputs.blocking }}
        INPUT_COMMENT: ${{ inputs.comment }}
        INPUT_SYNC: ${{ inputs.sync }}
        INPUT_GITHUB_TOKEN: ${{ inputs.github-token }}
      run: '"$PYTHON" -I -m toolselect.action'
