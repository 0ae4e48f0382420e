name: wands
source: WANDS queries, github.com/wayfair/WANDS
authors: Chen et al. 2022
licence: MIT
preparation: query.csv as it is.
tasks:
  query_class:
    table: wands.jsonl
    state: [query]
    label: query_class
    max_characters: 1100
    cap: 40
    options: 20
    choice: ['Which product class is this shopper searching for?']
    opaque: 0.05
    none: 0.05
