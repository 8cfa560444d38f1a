# Tools that other servers might add to the same agent. issue_lookup is vague on purpose.
- name: issue_lookup
  description: Look up issue information.
  read_only: true
  parameters: {type: object, properties: {query: {type: string}}, required: [query]}
- name: alert_list
  description: List the alerts that are firing.
  read_only: true
- name: alert_silence
  description: Silence one alert for an hour.
  parameters: {type: object, properties: {alert: {type: string}}, required: [alert]}
- name: build_status
  description: Get the CI status of a branch.
  read_only: true
  parameters: {type: object, properties: {branch: {type: string}}, required: [branch]}
- name: build_retry
  description: Start a failed CI build again.
  parameters: {type: object, properties: {build: {type: string}}, required: [build]}
- name: calendar_book
  description: Book a meeting with the team.
  parameters: {type: object, properties: {topic: {type: string}}, required: [topic]}
- name: chat_post
  description: Post a message in the team chat.
  parameters: {type: object, properties: {message: {type: string}}, required: [message]}
- name: chat_search
  description: Search past messages in the team chat.
  read_only: true
  parameters: {type: object, properties: {words: {type: string}}, required: [words]}
- name: config_get
  description: Read one runtime setting.
  read_only: true
  parameters: {type: object, properties: {key: {type: string}}, required: [key]}
- name: customer_find
  description: Find a customer account by email.
  read_only: true
  parameters: {type: object, properties: {email: {type: string}}, required: [email]}
- name: dashboard_link
  description: Get the link to a monitoring dashboard.
  read_only: true
  parameters: {type: object, properties: {title: {type: string}}, required: [title]}
- name: db_query
  description: Run read-only SQL on the replica.
  read_only: true
  parameters: {type: object, properties: {sql: {type: string}}, required: [sql]}
- name: deploy_list
  description: List the latest deployments.
  read_only: true
- name: deploy_rollback
  description: Roll production back to a version.
  parameters: {type: object, properties: {version: {type: string}}, required: [version]}
- name: deps_audit
  description: Check Go modules for known vulnerabilities.
  read_only: true
- name: docs_search
  description: Search the internal wiki.
  read_only: true
  parameters: {type: object, properties: {words: {type: string}}, required: [words]}
- name: email_send
  description: Send an email to the engineering list.
  parameters: {type: object, properties: {body: {type: string}}, required: [body]}
- name: flag_list
  description: List feature flags and their states.
  read_only: true
- name: flag_toggle
  description: Turn a feature flag on or off.
  parameters: {type: object, properties: {flag: {type: string}}, required: [flag]}
- name: git_blame
  description: Show who last changed each line of a file.
  read_only: true
  parameters: {type: object, properties: {path: {type: string}}, required: [path]}
- name: git_history
  description: List the commits that touched a file.
  read_only: true
  parameters: {type: object, properties: {path: {type: string}}, required: [path]}
- name: incident_declare
  description: Declare a production incident.
  parameters: {type: object, properties: {summary: {type: string}}, required: [summary]}
- name: logs_tail
  description: Show the newest log lines of a live pod.
  read_only: true
  parameters: {type: object, properties: {pod: {type: string}}, required: [pod]}
- name: metrics_query
  description: Evaluate a PromQL expression.
  read_only: true
  parameters: {type: object, properties: {expression: {type: string}}, required: [expression]}
- name: oncall_page
  description: Page the engineer on call.
  parameters: {type: object, properties: {reason: {type: string}}, required: [reason]}
- name: pod_restart
  description: Restart one Kubernetes pod.
  parameters: {type: object, properties: {pod: {type: string}}, required: [pod]}
- name: profile_capture
  description: Capture a CPU profile from a live pod.
  parameters: {type: object, properties: {pod: {type: string}}, required: [pod]}
- name: review_request
  description: Ask for a review of a branch.
  parameters: {type: object, properties: {branch: {type: string}}, required: [branch]}
- name: ticket_reply
  description: Reply to a customer support ticket.
  parameters: {type: object, properties: {reply: {type: string}}, required: [reply]}
- name: trace_get
  description: Fetch a distributed trace by id.
  read_only: true
  parameters: {type: object, properties: {trace_id: {type: string}}, required: [trace_id]}
