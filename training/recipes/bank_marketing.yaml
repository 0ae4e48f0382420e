name: bank_marketing
source: Bank Marketing (UCI; copy in github.com/gretelai/gretel-blueprints)
authors: Moro et al. 2014
licence: CC BY 4.0
preparation: 'The records, with labels worked out from their fields: `debts` (housing plus personal loan), `overdrawn`,
  `minutes` (held to 9), `quarter` and `eligible` (aged 30 or more, balance over 500, no personal loan).'
tasks:
  loan_count:
    table: bank_marketing.jsonl
    state:
    - age
    - job
    - marital
    - balance
    - housing_loan
    - personal_loan
    - last_contact_month
    - call_seconds
    label: debts
    max_characters: 1100
    cap: 75
    range: [0, 2]
    score:
    - ask: How many loans does the client hold?
      levels: [none, one, two]
    - ask: How indebted is the client?
      levels: [no loan, one kind of loan, both a mortgage and a personal loan]
  overdrawn:
    table: bank_marketing.jsonl
    state:
    - age
    - job
    - marital
    - balance
    - housing_loan
    - personal_loan
    - last_contact_month
    - call_seconds
    label: overdrawn
    max_characters: 1100
    cap: 60
    positive: '1'
    noul: ['Is the account overdrawn?', '`balance` is below zero.']
    negated: [The client is not in the red.]
  call_length:
    table: bank_marketing.jsonl
    state:
    - age
    - job
    - marital
    - balance
    - housing_loan
    - personal_loan
    - last_contact_month
    - call_seconds
    label: minutes
    max_characters: 1100
    cap: 75
    range: [0, 9]
    score:
    - ask: How long was the call?
      levels: [under 3 minutes, 3 to 6 minutes, over 6 minutes]
  quarter:
    table: bank_marketing.jsonl
    state:
    - age
    - job
    - marital
    - balance
    - housing_loan
    - personal_loan
    - last_contact_month
    - call_seconds
    label: quarter
    max_characters: 1100
    cap: 60
    choice: ['In which quarter was the client last contacted?']
  offer_rule:
    table: bank_marketing.jsonl
    state:
    - age
    - job
    - marital
    - balance
    - housing_loan
    - personal_loan
    - last_contact_month
    - call_seconds
    label: eligible
    max_characters: 1100
    cap: 100
    positive: '1'
    noul:
    - The offer is for clients aged 30 or more with a balance over 500 and no personal loan. Does this client qualify?
