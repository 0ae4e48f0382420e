name: symptom2disease
source: Symptom2Disease (copy in github.com/mistralai/cookbook)
authors: Barman et al. 2023
licence: CC0
preparation: The table as it is.
tasks:
  likely_condition:
    table: symptom2disease.jsonl
    state: [text]
    label: label
    max_characters: 1100
    cap: 40
    options: 8
    choice: ['Which condition best fits these symptoms?']
    opaque: 0.05
    none: 0.05
