name: folio
source: FOLIO, github.com/Yale-LILY/FOLIO
authors: Han et al. 2022
licence: CC BY-SA 4.0
preparation: One conclusion per story, premises joined.
tasks:
  follows:
    table: folio.jsonl
    state: [premises]
    label: label
    max_characters: 480
    cap: 40
    positive: 'True'
    noul: ['Going only by these premises, is this true? {conclusion}']
    labels:
      'True': 'True'
      'False': 'False'
    opaque: 0.05
    none: 0.05
