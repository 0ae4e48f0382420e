name: pypa_advisories
source: Python Packaging Advisory Database, github.com/pypa/advisory-database
authors: The Python Packaging Authority and contributors
licence: CC BY 4.0
preparation: 'One row per advisory with a CVSS 3 vector: the opening of its text, and the parts of the vector; `impact`
  counts the high impacts.'
tasks:
  what_is_harmed:
    table: pypa_advisories.jsonl
    state: [advisory]
    label: harm
    max_characters: 1100
    cap: 120
    labels:
      C: confidentiality
      I: integrity
      A: availability
      CIA: all three
    descriptions:
      confidentiality: data can be read
      integrity: data can be changed
      availability: the service can be brought down
      all three: a full compromise
    none: 0
    choice: ['Which security property does the flaw put at risk?']
  needs_victim:
    table: pypa_advisories.jsonl
    state: [advisory]
    label: interaction
    max_characters: 1100
    cap: 80
    positive: R
    noul: ['Must a victim do something, such as click or open a file, for the attack to work?']
    negated: [The attack works with no action by a user.]
  needs_account:
    table: pypa_advisories.jsonl
    state: [advisory]
    label: privileges
    max_characters: 1100
    cap: 80
    positive: some
    noul: ['Does the attacker need an account or other prior access?']
    negated: ['Could an anonymous attacker exploit this?']
    labels:
      N: none
      L: some
      H: some
  impact:
    table: pypa_advisories.jsonl
    state: [advisory]
    label: impact
    max_characters: 1100
    cap: 120
    where:
      impact: ['0', '1', '3']
    range: [0, 3]
    score:
    - ask: How bad is a successful attack?
      levels: [limited, serious in one respect, total compromise]
    - ask: Give the patch a priority.
      levels: [emergency, soon, routine]
      reverse: true
