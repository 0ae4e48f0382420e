name: sentfin
source: SEntFiN 1.0, github.com/pyRis/SEntFiN
authors: Sinha et al. 2022
licence: MIT
preparation: One row per headline and entity; sentiment as -1, 0 or 1; `mixed` marks headlines whose entities differ.
tasks:
  market_signal:
    table: sentfin.jsonl
    state: [headline]
    label: sentiment
    max_characters: 1100
    cap: 240
    where:
      mixed: ['0']
    range: [-1, 1]
    score:
    - ask: How does the headline read for {entity}?
      levels: [bad news, neither, good news]
    - ask: Rate the signal for an investor in {entity}.
      levels: ['-1: negative', '0: none', '+1: positive']
    - ask: How worried should holders of {entity} be?
      levels: [encouraged, indifferent, worried]
      reverse: true
  mixed_headline:
    table: sentfin.jsonl
    state: [headline]
    label: sentiment
    max_characters: 1100
    cap: 200
    where:
      mixed: ['1']
    labels:
      '-1': negative
      '0': neutral
      '1': positive
    choice: ['What is the sentiment toward {entity} alone?']
    noul: ['The headline is {label} about {entity}.']
    questions: 1
    none: 0
