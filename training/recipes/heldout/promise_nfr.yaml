name: promise_nfr
source: PROMISE NFR requirements (copy in github.com/tobhey/NoRBERT)
authors: Cleland-Huang et al. 2007
licence: CC BY-SA 3.0
preparation: promise_nfr.csv as it is.
tasks:
  quality_attribute:
    table: promise_nfr.jsonl
    state: [RequirementText]
    label: class
    max_characters: 1100
    cap: 40
    labels:
      A: availability
      LF: look and feel
      MN: maintainability
      O: operational
      PE: performance
      SC: scalability
      SE: security
      US: usability
      L: legal
    descriptions:
      availability: uptime
      look and feel: appearance
      maintainability: ease of change
      operational: the environment it must run in
      performance: speed
      scalability: growth in load
      security: access and protection
      usability: ease of learning and use
      legal: laws and standards
    choice: ['Which quality attribute does this requirement specify?']
    opaque: 0.05
    none: 0.05
  non_functional:
    table: promise_nfr.jsonl
    state: [RequirementText]
    label: NFR
    max_characters: 1100
    cap: 40
    positive: '1'
    noul: ['Is this a non-functional requirement, one about a quality of the system rather than a feature?']
    negated:
    - This requirement describes a feature of the system, not a quality such as speed, security or ease of use.
    opaque: 0.05
    none: 0.05
