name: sigma
source: Sigma detection rules, github.com/SigmaHQ/sigma
authors: The rule authors named in each rule, SigmaHQ
licence: Detection Rule License 1.1
preparation: 'One row per rule: title, description, product, log category, its tactic where it has one only, false positives
  and level (0 to 3).'
tasks:
  alert_level:
    table: sigma.jsonl
    state: [title, description, false_positives]
    label: level
    max_characters: 480
    cap: 240
    range: [0, 3]
    score:
    - ask: How severe is an alert from this rule?
      levels: [low, medium, high, critical]
    - ask: What should the security team do when it fires?
      levels: [log it, review it this week, investigate today, start incident response]
    - ask: Give the severity.
      levels: ['SEV1: worst', SEV2, SEV3, 'SEV4: mildest']
      reverse: true
  platform:
    table: sigma.jsonl
    state: [title, description]
    label: product
    max_characters: 1100
    cap: 110
    labels:
      windows: Windows
      linux: Linux
      macos: macOS
      aws: AWS
      azure: Azure
      gcp: Google Cloud
      okta: Okta
      github: GitHub
      kubernetes: Kubernetes
    choice: ['Which platform does the detection watch?']
  tactic:
    table: sigma.jsonl
    state: [title, description]
    label: tactic
    max_characters: 1100
    cap: 120
    choice: ['What is the attacker after when this rule fires?']
    noul: ['Is this a sign of {label}?']
    questions: 2
  log_source:
    table: sigma.jsonl
    state: [title, description]
    label: log
    max_characters: 1100
    cap: 110
    labels:
      process_creation: process starts
      file_event: file writes
      registry_set: registry changes
      registry_event: registry changes
      network_connection: network connections
      dns_query: DNS queries
      dns: DNS queries
      webserver: web server requests
      image_load: library loads
      ps_script: PowerShell scripts
    choice: ['Which logs does the rule need?']
    noul: ['Would this be seen in a log of {label}?']
    questions: 2
