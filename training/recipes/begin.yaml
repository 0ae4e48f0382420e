name: begin
source: BEGIN (Wizard of Wikipedia part), github.com/google/BEGIN-dataset
authors: Dziri et al. 2022
licence: CC BY 4.0
preparation: The test table as it is.
tasks:
  grounded_reply:
    table: begin.jsonl
    state: [knowledge, message, response]
    label: begin_label
    max_characters: 1100
    cap: 240
    positive: grounded
    noul: ['Is everything in the response backed by the knowledge?', The reply sticks to its source.]
    negated: ['Does the response add anything that the knowledge does not say?', 'Is the reply hallucinating?']
    labels:
      Fully attributable: grounded
      Not fully attributable: ungrounded
