name: causal_language
source: Causal language in PubMed conclusions, github.com/junwang4/causal-language-use-in-science
authors: Yu et al. 2019
licence: GPL-3.0
preparation: The labelled sentences; `strength` orders the labels from none to direct causal.
tasks:
  claim_strength:
    table: causal_language.jsonl
    state: [sentence]
    label: strength
    max_characters: 1100
    cap: 240
    range: [0, 3]
    score:
    - ask: How strong a causal claim does the sentence make?
      levels: [no relationship stated, correlation only, hedged causation, direct causation]
    - ask: Rate the finding.
      levels: ['0: states no link', '1: an association', '2: a possible cause', '3: a cause']
  claims_cause:
    table: causal_language.jsonl
    state: [sentence]
    label: label
    max_characters: 1100
    cap: 80
    positive: causal
    noul: ['Do the authors claim that one thing causes another?']
    negated: [The sentence reports only an association.]
    labels:
      '1': causal
      '3': correlational
