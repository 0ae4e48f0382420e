name: legalbench
source: LegalBench demonstrations, github.com/HazyResearch/legalbench
authors: Guha et al. 2023; Koreeda and Manning 2021
licence: CC BY 4.0 (only tasks under that licence)
preparation: The training rows of the contract_nli tasks, each with the first line of its base prompt as the question.
tasks:
  nda_terms:
    table: legalbench_nda.jsonl
    state: [clause]
    label: answer
    max_characters: 1300
    cap: 150
    positive: 'Yes'
    noul: ['{question}']
