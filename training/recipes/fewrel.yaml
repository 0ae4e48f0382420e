name: fewrel
source: FewRel validation sets, github.com/thunlp/FewRel
authors: Han et al. 2018; Gao et al. 2019
licence: MIT
preparation: One row per sentence with its two entities and the name of their relation.
tasks:
  relation:
    table: fewrel.jsonl
    state: [sentence]
    label: relation
    max_characters: 1100
    cap: 160
    where:
      domain: [wiki]
    choice: ['What is "{tail}" to "{head}"?', 'Which property links "{head}" to "{tail}"?']
  biomedical_relation:
    table: fewrel.jsonl
    state: [sentence]
    label: relation
    max_characters: 400
    cap: 120
    where:
      domain: [pubmed]
    choice: ['Which relation holds between "{head}" and "{tail}"?']
