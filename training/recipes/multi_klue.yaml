name: klue
source: KLUE, github.com/KLUE-benchmark/KLUE
authors: Park et al. 2021
licence: CC BY-SA 4.0
preparation: The development sets of NLI and STS.
tasks:
  inference:
    table: klue_nli.jsonl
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
  similarity:
    table: klue_sts.jsonl
    state: [a, b]
    label: similarity
    max_characters: 1100
    cap: 120
    range: [0, 5]
    score:
    - ask: How close in meaning are the two sentences?
      levels: [unrelated, same topic only, partly the same, nearly the same, identical in meaning]
    - ask: Rate the similarity.
      levels: ['0: nothing in common', '1', '2', '3', '4', '5: equivalent']
    - ask: How different are they?
      levels: [hardly at all, somewhat, completely]
      reverse: true
