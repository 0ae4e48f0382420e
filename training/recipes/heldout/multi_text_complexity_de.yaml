name: text_complexity_de
source: TextComplexityDE, github.com/babaknaderi/TextComplexityDE
authors: Naderi et al. 2019
licence: MIT
preparation: ratings.csv, read as Windows-1252; mean complexity held to 1 to 5.5.
tasks:
  complexity:
    table: text_complexity_de.jsonl
    state: [sentence]
    label: complexity
    max_characters: 1100
    cap: 40
    range: [1, 5.5]
    score:
    - ask: How hard is this sentence for a learner of German?
      levels: [easy, moderate, hard]
    - ask: Wie komplex ist der Satz?
      levels: [einfach, mittel, komplex]
    opaque: 0.05
    none: 0.05
