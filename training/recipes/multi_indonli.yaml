name: indonli
source: IndoNLI, github.com/ir-nlp-csui/indonli
authors: Mahendra et al. 2021
licence: CC BY-SA and Apache-2.0, by source of the premise
preparation: The training set, labels spelt out.
tasks:
  inference:
    table: indonli.jsonl
    state: [premise, hypothesis]
    label: label
    max_characters: 420
    cap: 300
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
