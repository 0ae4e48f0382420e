name: attack
source: ATT&CK and CAPEC, github.com/mitre/cti
authors: The MITRE Corporation
licence: MITRE terms of use (commercial use allowed, with its copyright notice)
preparation: One row per technique, program or attack pattern, with the opening sentences of its description.
tasks:
  tactic:
    table: attack_techniques.jsonl
    state: [technique, description]
    label: tactic
    max_characters: 1100
    cap: 170
    choice: ['Which stage of an intrusion does this serve?', 'What is the adversary''s goal?']
    noul: ['Does this belong to the {label} tactic?']
    questions: 2
  platform:
    table: attack_techniques.jsonl
    state: [technique, description]
    label: platform
    max_characters: 1100
    cap: 80
    labels:
      Windows: Windows
      macOS: macOS
      Linux: Linux
      IaaS: cloud infrastructure
      Network Devices: network devices
      Containers: containers
      PRE: none
    descriptions:
      none: preparation outside the victim
    none: 0
    choice: ['What does the technique target?']
  dual_use:
    table: attack_software.jsonl
    state: [description]
    label: type
    max_characters: 1100
    cap: 80
    positive: tool
    noul: ['Is this a legitimate or openly available tool, as opposed to purpose-built malware?']
    negated: ['Was this written as malware?']
  pattern_severity:
    table: capec.jsonl
    state: [pattern, description]
    label: severity
    max_characters: 1100
    cap: 150
    range: [0, 2]
    score:
    - ask: How severe is this attack, typically?
      levels: [low, medium, high]
    - ask: How much damage would it do if it worked?
      levels: ['little: mostly gathers information', some, serious compromise]
    - ask: Assign a priority.
      levels: ['P1: severe', 'P2: moderate', 'P3: minor']
      reverse: true
