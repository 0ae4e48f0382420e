name: summedits
source: SummEdits, github.com/salesforce/factualNLG
authors: Laban et al. 2023
licence: CC BY 4.0
preparation: The sales e-mail, sales call, meeting, science and earnings call domains, one row per edited summary.
tasks:
  sales_email:
    table: summedits.jsonl
    state: [document]
    label: consistent
    max_characters: 3600
    cap: 150
    positive: '1'
    noul:
    - Is this summary true to the e-mail? {summary}
    - 'Everything here is backed by the e-mail: {summary}'
    negated: ['Does this summary get any fact wrong? {summary}']
    where:
      domain: [sales_email]
  sales_call:
    table: summedits.jsonl
    state: [document]
    label: consistent
    max_characters: 3600
    cap: 150
    positive: '1'
    noul: ['Is this summary true to the call? {summary}', 'Everything here is backed by the call: {summary}']
    negated: ['Does this summary get any fact wrong? {summary}']
    where:
      domain: [sales_call]
  meeting:
    table: summedits.jsonl
    state: [document]
    label: consistent
    max_characters: 3600
    cap: 150
    positive: '1'
    noul:
    - Is this summary true to the meeting? {summary}
    - 'Everything here is backed by the meeting: {summary}'
    negated: ['Does this summary get any fact wrong? {summary}']
    where:
      domain: [qmsumm]
  paper:
    table: summedits.jsonl
    state: [document]
    label: consistent
    max_characters: 3600
    cap: 150
    positive: '1'
    noul:
    - Is this summary true to the abstract? {summary}
    - 'Everything here is backed by the abstract: {summary}'
    negated: ['Does this summary get any fact wrong? {summary}']
    where:
      domain: [scitldr]
  earnings_call:
    table: summedits.jsonl
    state: [document]
    label: consistent
    max_characters: 3600
    cap: 150
    positive: '1'
    noul:
    - Is this summary true to the earnings call? {summary}
    - 'Everything here is backed by the earnings call: {summary}'
    negated: ['Does this summary get any fact wrong? {summary}']
    where:
      domain: [ectsum]
  error_kind:
    table: summedits.jsonl
    state: [document]
    label: edit
    max_characters: 3600
    cap: 200
    none: 0
    labels:
      none: accurate
      entity_modification: wrong detail
      antonym_swap: reversed
      negation_insertion_removal: reversed
      hallucinated_fact_insertion: invented
    descriptions:
      accurate: no error
      wrong detail: a name, number or thing is changed
      reversed: says the opposite
      invented: adds a fact
    choice: ['What, if anything, is wrong with this summary? {summary}']
