name: sp500
source: S&P 500 companies, github.com/datasets/s-and-p-500-companies
authors: Open Knowledge Foundation and contributors, from Wikipedia
licence: PDDL 1.0
preparation: The table, with `century` worked out from the year of founding.
tasks:
  sector:
    table: sp500.jsonl
    state: [Company, Industry]
    label: Sector
    max_characters: 1100
    cap: 130
    choice: ['Which sector of the stock market is the company in?']
    noul: ['Would a {label} fund hold this stock?']
    questions: 2
  age:
    table: sp500.jsonl
    state: [Symbol, Company, Headquarters Location, Date added, Founded]
    label: century
    max_characters: 1100
    cap: 60
    where:
      century: ['18', '19', '20']
    range: [18, 20]
    score:
    - ask: When was the company founded?
      levels: [before 1900, 1900 to 1999, 2000 or later]
    - ask: How old is the company?
      levels: [founded this century, founded last century, older still]
      reverse: true
