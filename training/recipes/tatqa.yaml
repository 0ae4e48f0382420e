name: tatqa
source: TAT-QA, github.com/NExTplusplus/TAT-QA
authors: Zhu et al. 2021
licence: CC BY 4.0
preparation: Development and test tables as text. A table question meets its own answer or another cell of the same column
  or row; a text question meets each paragraph of its report.
tasks:
  figure_check:
    table: tatqa_cells.jsonl
    state: [table]
    label: right
    max_characters: 750
    cap: 220
    positive: '1'
    noul: ['{question} Is it {answer}?', 'Question: {question} The table gives {answer}.']
    negated: ['Is {answer} a wrong answer to this? {question}']
    balance: false
  year_comparison:
    table: tatqa_years.jsonl
    state: [table]
    label: right
    max_characters: 750
    cap: 140
    positive: '1'
    noul: ['{question} Is the answer {year}?']
  direction:
    table: tatqa_changes.jsonl
    state: [table]
    label: rose
    max_characters: 750
    cap: 120
    positive: '1'
    noul: ['Did {item} rise from 2018 to 2019?', 'In 2019, {item} was higher than a year before.']
    negated: ['Did {item} fall in 2019?']
  paragraph_relevance:
    table: tatqa_paragraphs.jsonl
    state: [question, paragraph]
    label: relevant
    max_characters: 1100
    cap: 260
    positive: '1'
    noul:
    - Does this paragraph of the annual report answer the question?
    - Is the paragraph the one to cite?
    negated: [The paragraph does not hold the answer.]
  work_needed:
    table: tatqa_questions.jsonl
    state: [question]
    label: answer_type
    max_characters: 1100
    cap: 120
    labels:
      span: look-up
      multi-span: list
      arithmetic: calculation
      count: count
    descriptions:
      look-up: copy one fact
      list: collect several facts
      calculation: work out a number
      count: tally the items that qualify
    choice: ['What does answering this take?', Route the analyst's question.]
    noul: ['Is this a {label} question?']
    questions: 2
  answer_unit:
    table: tatqa_questions.jsonl
    state: [table]
    label: scale
    max_characters: 750
    cap: 90
    none: 0
    where:
      states_unit: ['1']
    labels:
      thousand: thousands
      million: millions
      percent: percent
    choice: ['In what unit is the answer to this? {question}']
