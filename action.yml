name: toolselect
description: Judge a pull request's edits to tool descriptions, and keep the verdict in one comment.

inputs:
  suite:
    description: A suite file, a folder of suites, or several of them, one on each line. The default is the only cases/*.yaml.
    default: ""
  base:
    description: A ref to compare with, outside a pull request. In one, the base is its merge base.
    default: ""
  pull-request:
    description: The number of a pull request to judge, when the workflow was started by hand. It needs commit.
    default: ""
  commit:
    description: With pull-request, the whole id of the commit that you reviewed. After a later push, nothing is scored.
    default: ""
  live:
    description: Ask for the answers that are not recorded. The provider keys come from the step's env.
    default: "false"
  max-cost:
    description: With live, the most to spend, in US dollars. The default is 10 wherever prices are known.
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
    description: Refresh the snapshots of agents, servers and modules, which runs their code. Never done for a fork beside secrets.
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
      env:
        INPUT_LIVE: ${{ inputs.live }}
      run: |
        extras=mcp
        case "$INPUT_LIVE" in [Tt][Rr][Uu][Ee]) extras=mcp,aws,azure,gcp ;; esac
        python=python3
        if ! python3 -I -c 'import toolselect.action' 2>/dev/null; then
          python="$RUNNER_TEMP/toolselect/bin/python"
          if ! { python3 -I -m venv --system-site-packages "$RUNNER_TEMP/toolselect" &&
                 "$python" -I -m pip install --quiet "${GITHUB_ACTION_PATH}[$extras]"; }; then
            echo "::error::toolselect could not be installed. It needs Python 3.11 or newer."
          fi
        fi
        echo "python=$python" >> "$GITHUB_OUTPUT"
    - id: compare
      shell: bash
      env:
        PYTHON: ${{ steps.install.outputs.python }}
        INPUT_SUITE: ${{ inputs.suite }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_PULL_REQUEST: ${{ inputs.pull-request }}
        INPUT_COMMIT: ${{ inputs.commit }}
        INPUT_LIVE: ${{ inputs.live }}
        INPUT_MAX_COST: ${{ inputs.max-cost }}
        INPUT_MAX_REQUESTS: ${{ inputs.max-requests }}
        INPUT_BLOCKING: ${{ inputs.blocking }}
        INPUT_COMMENT: ${{ inputs.comment }}
        INPUT_SYNC: ${{ inputs.sync }}
        INPUT_GITHUB_TOKEN: ${{ inputs.github-token }}
      run: |
        code=0
        "$PYTHON" -I -m toolselect.action || code=$?
        # It could not start, or was killed. Exit code 1 would say that the edit regressed.
        if ! grep -qs '^verdict=' "$GITHUB_OUTPUT"; then
          printf 'verdict=error\nexit-code=3\n' >> "$GITHUB_OUTPUT"
          echo "No verdict: toolselect could not run. See the log." >> "$GITHUB_STEP_SUMMARY"
          code=3
          case "$INPUT_BLOCKING" in [Ff][Aa][Ll][Ss][Ee]) code=0 ;; esac
        fi
        exit "$code"
