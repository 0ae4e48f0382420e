name: pubmedqa
source: PubMedQA (expert-labelled part), github.com/pubmedqa/pubmedqa
authors: Jin et al. 2019
licence: MIT
preparation: 'One row per article: question, conclusion, decision; and one row per labelled section of its abstract.'
tasks:
  study_answer:
    table: pubmedqa.jsonl
    state: [conclusion]
    label: decision
    max_characters: 600
    cap: 40
    positive: 'yes'
    noul: ['{question}']
    labels:
      'yes': 'yes'
      'no': 'no'
    opaque: 0.05
    none: 0.05
  abstract_section:
    table: pubmedqa_sections.jsonl
    state: [text]
    label: section
    max_characters: 400
    cap: 40
    labels:
      BACKGROUND: background or aim
      OBJECTIVE: background or aim
      METHODS: methods
      RESULTS: results
      CONCLUSIONS: conclusions
    choice: ['Which part of a structured medical abstract is this?']
    opaque: 0.05
    none: 0.05
