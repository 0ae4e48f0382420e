name: covid_faq_de
source: COVID-QA question pairs, github.com/deepset-ai/COVID-QA
authors: deepset 2020
licence: Apache-2.0
preparation: The German similarity table as it is.
tasks:
  same_question:
    table: covid_faq_de.jsonl
    state: [question_1, question_2]
    label: similar
    max_characters: 1100
    cap: 40
    positive: '1'
    noul: ['Would one FAQ entry answer both questions?', 'Fragen beide nach derselben Sache?']
    opaque: 0.05
    none: 0.05
