name: xquad
source: XQuAD translations, github.com/google-deepmind/xquad
authors: Artetxe et al. 2020
licence: CC BY-SA 4.0
preparation: Each question meets its own paragraph and another of the same article; and its own answer and another from
  the same paragraph.
tasks:
  answerable_german:
    table: xquad_relevance.jsonl
    state: [passage]
    label: answered
    max_characters: 1100
    cap: 360
    positive: '1'
    noul: ['Does the passage answer this? {question}', 'Beantwortet der Text diese Frage? {question}']
    negated: ['Der Text lässt diese Frage offen: {question}']
    where:
      language: [de]
  answerable:
    table: xquad_relevance.jsonl
    state: [passage]
    label: answered
    max_characters: 1100
    cap: 240
    positive: '1'
    noul: ['Does the passage answer this? {question}']
    where:
      language: [other]
  reading:
    table: xquad_answers.jsonl
    state: [passage]
    label: answer
    max_characters: 1100
    cap: 450
    group: paragraph
    balance: false
    options: 4
    choice: ['{question}']
    noul: ['{question} → {label}']
    questions: 1
