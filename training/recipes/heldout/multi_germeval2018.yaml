name: germeval2018
source: GermEval 2018, github.com/uds-lsv/GermEval-2018-Data
authors: Wiegand et al. 2018
licence: CC BY 4.0
preparation: 'The test file: text, coarse label, fine label.'
tasks:
  offensive:
    table: germeval2018.jsonl
    state: [text]
    label: coarse
    max_characters: 280
    cap: 40
    positive: OFFENSE
    noul: ['Is this post offensive?', 'Ist der Beitrag beleidigend?']
    opaque: 0.05
    none: 0.05
