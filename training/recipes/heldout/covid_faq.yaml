name: covid_faq
source: COVID-QA question pairs, github.com/deepset-ai/COVID-QA
authors: deepset 2020
licence: Apache-2.0
preparation: The English similarity table as it is.
tasks:
  same_question:
    table: covid_faq.jsonl
    state: [question_1, question_2]
    label: similar
    max_characters: 1100
    cap: 40
    positive: '1'
    noul: ['Would one FAQ entry answer both questions?']
    opaque: 0.05
    none: 0.05
