# One prefix a family. Each description says what the tool is for, what comes back, and when another is better.
- name: crash_list
  description: >-
    List the service's recent crashes, newest first. Returns each crash's id, time and panic message.
    To find crashes that mention some text, use crash_search.
  read_only: true
  parameters:
    type: object
    properties:
      since: {type: string, enum: [hour, day, week], description: How far back to look.}
    additionalProperties: false
- name: crash_read
  description: >-
    Read one crash report by its id. Returns the panic message, the build and the failing stack.
    For the other goroutines use crash_goroutines, and for log lines use crash_logs.
  read_only: true
  parameters:
    type: object
    properties:
      crash_id: &crash_id {type: string, description: The id from a crash report.}
    required: [crash_id]
    additionalProperties: false
- name: crash_search
  description: >-
    Find crashes whose panic message or stack contains some text. Returns crash ids with the matching line.
    To search the tracker, use issue_search.
  read_only: true
  parameters:
    type: object
    properties:
      text: {type: string, description: The exact text to find.}
    required: [text]
    additionalProperties: false
- name: crash_logs
  description: >-
    Get what the service logged in the minute before one crash. Returns log lines, oldest first.
    For the panic itself, use crash_read.
  read_only: true
  parameters:
    type: object
    properties:
      crash_id: *crash_id
      level: {type: string, enum: [debug, info, error], description: The lowest level to include.}
    required: [crash_id]
    additionalProperties: false
- name: crash_goroutines
  description: >-
    Dump every goroutine of one crash, to find deadlocks and leaks. Returns each one's stack and what it was
    blocked on. For the failing stack alone, use crash_read.
  read_only: true
  parameters:
    type: object
    properties:
      crash_id: *crash_id
    required: [crash_id]
    additionalProperties: false
- name: code_list
  description: >-
    List one directory of the repository. Returns the names of its files and folders.
    To see what a file contains, use code_read.
  read_only: true
  parameters:
    type: object
    properties:
      directory: {type: string, description: A folder's path from the repository root.}
    required: [directory]
    additionalProperties: false
- name: code_read
  description: >-
    Read a source file whose path you know. Returns its text with line numbers.
    If you do not know the path, use code_search.
  read_only: true
  parameters:
    type: object
    properties:
      path: &path {type: string, description: A file's path from the repository root.}
    required: [path]
    additionalProperties: false
- name: code_search
  description: >-
    Find where a function, type or text occurs in the source. Returns paths with the matching lines.
    To see a whole file, use code_read.
  read_only: true
  parameters:
    type: object
    properties:
      pattern: {type: string, description: A name or a regular expression.}
    required: [pattern]
    additionalProperties: false
- name: code_patch
  description: >-
    Change a source file by replacing one exact piece of text. Returns the diff.
    If you do not know the old text, use code_read first.
  parameters:
    type: object
    properties:
      path: *path
      old: {type: string, description: The text as it is now.}
      new: {type: string, description: The text to put in its place.}
    required: [path, old, new]
    additionalProperties: false
- name: run_tests
  description: >-
    Run the Go tests of one package. Returns the count that passed and the output of each failure.
    To see a test's source, use code_read.
  idempotent: true
  parameters:
    type: object
    properties:
      package: {type: string, description: The package's import path or folder.}
      race: {type: boolean, description: Turn on the race detector.}
    required: [package]
    additionalProperties: false
- name: issue_search
  description: >-
    Find tracker issues by the words in them. Returns each issue's number, title and state.
    To search crash reports, use crash_search.
  read_only: true
  parameters:
    type: object
    properties:
      words: {type: string, description: A few words that the issue would contain.}
      state: {type: string, enum: [open, closed, any]}
    required: [words]
    additionalProperties: false
- name: issue_file
  description: >-
    File a new issue in the tracker. Returns its number.
    If the bug already has an issue, use issue_comment.
  parameters:
    type: object
    properties:
      title: {type: string, description: One line that names the fault.}
      severity: {type: string, enum: [low, high, critical]}
    required: [title, severity]
    additionalProperties: false
- name: issue_comment
  description: >-
    Add a comment to a tracker issue whose number you know. Returns a link to the comment.
    For a bug that has no issue yet, use issue_file.
  parameters:
    type: object
    properties:
      number: {type: integer, description: The issue's number.}
      comment: {type: string, description: The text to post.}
    required: [number, comment]
    additionalProperties: false
- name: submit_diagnosis
  description: >-
    End the triage of one crash by stating its root cause. Returns a receipt.
    To note a finding while the cause is still open, use issue_comment.
  parameters:
    type: object
    properties:
      crash_id: *crash_id
      cause: {type: string, description: The root cause in a sentence or two.}
      confidence: {type: string, enum: [low, medium, high]}
    required: [crash_id, cause]
    additionalProperties: false
