name: farstail
source: FarsTail, github.com/dml-qom/FarsTail
authors: Amirkhani et al. 2023
licence: Apache-2.0
preparation: The validation table, labels spelt out.
tasks:
  inference:
    table: farstail.jsonl
    state: [premise, hypothesis]
    label: label
    max_characters: 420
    cap: 150
    none: 0
    labels:
      entailment: entailment
      neutral: neutral
      contradiction: contradiction
    descriptions:
      entailment: the premise makes the hypothesis true
      neutral: the premise leaves the hypothesis open
      contradiction: the premise rules the hypothesis out
    choice:
    - How does the hypothesis relate to the premise?
    - Given the premise, what can be said of the hypothesis?
    noul: ['Is it the case that {description}?']
    questions: 1
