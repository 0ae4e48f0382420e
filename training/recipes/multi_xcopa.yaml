name: xcopa
source: XCOPA, github.com/cambridgeltl/xcopa
authors: Ponti et al. 2020
licence: CC BY 4.0
preparation: The validation items in six languages, one row per alternative.
tasks:
  cause_or_effect:
    table: xcopa.jsonl
    state: [event]
    label: right
    max_characters: 1100
    cap: 240
    positive: '1'
    noul: ['Is this a likely {asks}? {candidate}']
