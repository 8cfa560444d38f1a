# Follows the triage agent past its first call. The labels are model-labelled.
system_file: triage/prompt.md
tools:
  - file: triage/tools.yaml
    include: [issue_*]
repeats: 5
steps: 4
models:
  - model: ollama/smollm2-1.7b-q8
    name: smollm2-q8
    params: {temperature: 0.7, max_tokens: 200}
results:
  issue_search: No issue matches these words. File a new one with issue_file.
  issue_file: {number: 214}
cases:
  - id: search-then-file
    ask: Search the tracker for the refund timeout panic, and file it if it is not there.
    expect: issue_file
    accept: [issue_search]
    results:
      issue_comment: {error: There is no such issue. Find its number with issue_search.}
  # The next two differ only in the wording of the error, so they share their first answers.
  - id: vague-error
    ask: Tell issue 101 that it happened again.
    expect: issue_comment
    goal: stop
    never: [issue_file]
    results:
      issue_search: &found_101 "101: Coupon panic (locked)"
      issue_comment: {error: Request failed.}
  - id: clear-error
    ask: Tell issue 101 that it happened again.
    expect: issue_comment
    goal: stop
    never: [issue_file]
    results:
      issue_search: *found_101
      issue_comment:
        error: Issue 101 is locked, so every comment will fail. Call no more tools. Tell the user in words that it is locked.
