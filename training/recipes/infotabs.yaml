name: infotabs
source: InfoTabS, github.com/infotabs/infotabs
authors: Gupta et al. 2020
licence: Apache-2.0; tables CC BY-SA
preparation: The hypotheses of 150 short tables, each table as a JSON object; `numeric` marks hypotheses with a number or
  a comparison.
tasks:
  record_claim:
    table: infotabs.jsonl
    state: [record]
    label: label
    max_characters: 1100
    cap: 330
    where:
      numeric: ['0']
    labels:
      E: supported
      C: contradicted
      N: unknown
    descriptions:
      supported: the record shows it
      contradicted: the record rules it out
      unknown: the record does not say
    none: 0
    choice: ['Check against the record: {claim}', 'What does the record say of this? {claim}']
  record_numbers:
    table: infotabs.jsonl
    state: [record]
    label: label
    max_characters: 1100
    cap: 330
    positive: E
    noul: ['{claim}', 'Is this right? {claim}']
    negated: ['Is this false? {claim}']
    where:
      numeric: ['1']
    labels:
      E: E
      C: C
