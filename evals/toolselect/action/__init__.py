"""What action.yml runs. docs/github.md describes it."""
