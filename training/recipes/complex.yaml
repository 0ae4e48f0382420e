name: complex
source: CompLex, github.com/MMU-TDMLab/CompLex
authors: Shardlow et al. 2020
licence: CC BY 4.0
preparation: The single-word training table; complexity held to 0.6.
tasks:
  word_difficulty:
    table: complex.jsonl
    state: [sentence]
    label: complexity
    max_characters: 280
    cap: 180
    range: [0, 0.6]
    score:
    - ask: How hard is the word "{token}" here?
      levels: [very easy, easy, a little hard, hard]
    - ask: How familiar would "{token}" be to a general reader?
      levels: [obscure, known to many, known to all]
      reverse: true
