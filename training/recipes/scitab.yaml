name: scitab
source: SciTab, github.com/XinyuanLu00/SciTab
authors: Lu et al. 2023
licence: MIT
preparation: One row per claim, its table as text.
tasks:
  results_table:
    table: scitab.jsonl
    state: [caption, table]
    label: label
    max_characters: 700
    cap: 90
    positive: supports
    noul: ['Does the table bear this out? {claim}']
    labels:
      supports: supports
      refutes: refutes
