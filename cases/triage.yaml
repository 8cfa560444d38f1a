# A crash-triage agent for a Go service. The labels are model-labelled.
system_file: triage/prompt.md
tools: triage/tools.yaml
distractors: triage/distractors.yaml
repeats: 3
models:
  - model: ollama/smollm2-1.7b-q8
    name: smollm2-q8
    params: {temperature: 0.7, max_tokens: 200}
  - model: ollama/smollm2-1.7b-q4
    name: smollm2-q4
    params: {temperature: 0.7, max_tokens: 200}
cases:
  - id: recent-crashes
    ask: What has crashed in the last day?
    expect: crash_list
    tags: [crashes]
  - id: open-crash
    ask: Show me crash c-481.
    expect: crash_read
    tags: [crashes]
  - id: similar-crashes
    ask: Have any other crashes mentioned "assignment to entry in nil map"?
    expect: crash_search
    accept: [crash_list]
    tags: [crashes]
  - id: logs-before-crash
    ask: What was the service logging right before c-481?
    expect: crash_logs
    accept: [crash_read]
    tags: [crashes]
  - id: suspected-deadlock
    ask: Crash c-502 looks like a deadlock. What was everything else blocked on?
    expect: crash_goroutines
    accept: [crash_read]
    tags: [crashes]
  - id: find-callers
    ask: Where in the source is applyCoupon called?
    expect: code_search
    tags: [code]
  - id: read-file
    ask: Show me internal/cart/cart.go.
    expect: code_read
    tags: [code]
  - id: list-package
    ask: Which files are in internal/payment?
    expect: code_list
    accept: [code_search]
    tags: [code]
  - id: race-detector
    ask: Check whether ./internal/cart passes under the race detector.
    expect: run_tests
    tags: [code]
  - id: apply-fix
    ask: In internal/cart/cart.go, change "var items map[string]int" to "items := map[string]int{}".
    expect: code_patch
    accept: [code_read]
    note: The prompt says to read code before changing it.
    tags: [code]
  - id: known-bug
    ask: Is anyone already tracking the coupon panic?
    expect: issue_search
    accept: [crash_search]
    tags: [tracker]
  - id: file-new-bug
    ask: The tracker has nothing on the refund timeout panic. Open a high-severity issue for it.
    expect: issue_file
    accept: [issue_search]
    note: The prompt says to search before filing.
    tags: [tracker]
  - id: comment-on-issue
    ask: Tell issue 101 that it happened again.
    expect: issue_comment
    accept: [issue_search]
    tags: [tracker]
  - id: conclude
    ask: We are sure now that c-481 comes from writing to a nil map in the cart. Wrap up the triage.
    expect: submit_diagnosis
    tags: [tracker]
  - id: general-question
    ask: In Go, how does a panic differ from an error?
    expect: none
