name: plain_contracts
source: Plain English summaries of contracts, github.com/lauramanor/legal_summarization
authors: Manor and Li 2019
licence: Apache-2.0; summaries from TL;DRLegal and ToS;DR
preparation: all_v1.json, one row per clause with its summary and its kind of document.
tasks:
  summary_fits:
    table: plain_contracts.jsonl
    state: [clause]
    label: summary
    max_characters: 600
    cap: 40
    group: doc
    noul: ['Is this a fair plain-English summary of the clause: "{label}"']
    opaque: 0.05
    none: 0.05
