name: mlqe
source: MLQE-PE, github.com/sheffieldnlp/mlqe-pe
authors: Fomicheva et al. 2022
licence: CC0
preparation: 'The development sets: mean direct assessments (Romanian and Estonian), and critical errors (German).'
tasks:
  translation_quality:
    table: mlqe_quality.jsonl
    state: [original, translation]
    label: quality
    max_characters: 1100
    cap: 200
    range: [0, 100]
    score:
    - ask: How good is the translation?
      levels: [nonsense, mostly wrong, major errors, minor errors, flawless]
    - ask: How much editing does it need?
      levels: [little or none, a fair amount, a full rewrite]
      reverse: true
  critical_error:
    table: mlqe_errors.jsonl
    state: [original, translation]
    label: error
    max_characters: 380
    cap: 140
    positive: ERR
    noul: ['Does the translation change the meaning in a serious way?']
    negated: ['Gibt die Übersetzung den Sinn wieder?']
