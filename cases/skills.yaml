# Five skills of a coding agent. The labels are model-labelled.
system: You help a developer with their work.
skills: skills
repeats: 3
models:
  - model: ollama/smollm2-1.7b-q8
    name: smollm2-q8
    params: {temperature: 0.7, max_tokens: 120}
cases:
  - id: commit
    # A model this small calls each skill as if it were a function, unless it has seen one loaded.
    history: &earlier
      - user: Commit this.
      - {call: "skill:commit-message", result: Write a short subject.}
      - assistant: Committed.
    ask: Word a commit for these two files as well.
    expect: skill:commit-message
  - {id: safe-migration, ask: "Is migration 0042 safe to run?", history: *earlier, expect: "skill:sql-review"}
  - {id: drop-column, ask: "Will dropping this column block the orders table?", history: *earlier, expect: "skill:sql-review"}
  - {id: changelog, ask: "Write the changelog for version 2.3.", history: *earlier, expect: "skill:release-notes"}
  - {id: what-shipped, ask: "Tell our customers what shipped this week.", history: *earlier, expect: "skill:release-notes"}
  - {id: outage, ask: "Write up last night's outage.", history: *earlier, expect: "skill:postmortem"}
  - {id: checkout-down, ask: "Checkout was down for an hour. We need a report on why.", history: *earlier, expect: "skill:postmortem"}
  - {id: fails-sometimes, ask: "test_login fails one time in ten. Find out why.", history: *earlier, expect: "skill:flaky"}
  - {id: red-then-green, ask: "CI went red, then green on a retry. Look into it.", history: *earlier, expect: "skill:flaky"}
  - {id: thanks, ask: "Thanks, that is all for today.", history: *earlier, expect: none}
