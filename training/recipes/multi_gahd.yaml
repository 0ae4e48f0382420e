name: gahd
source: GAHD, github.com/jagol/gahd
authors: Goldzycher et al. 2024
licence: CC BY 4.0
preparation: The table as it is.
tasks:
  hate_german:
    table: gahd.jsonl
    state: [text]
    label: label
    max_characters: 300
    cap: 200
    positive: '1'
    noul: ['Is this hate speech?', 'Enthält der Text Hassrede?']
    negated: [Der Text ist frei von Hassrede.]
