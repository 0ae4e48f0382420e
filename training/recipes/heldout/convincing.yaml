name: convincing
source: UKPConvArg1, github.com/UKPLab/acl2016-convincing-arguments
authors: Habernal and Gurevych 2016
licence: CC BY 4.0
preparation: The strict pairs; the topic comes from the file name.
tasks:
  more_convincing:
    table: convincing.jsonl
    state: [topic, first, second]
    label: winner
    max_characters: 550
    cap: 40
    positive: a1
    noul: ['Is the first argument more convincing than the second?']
    negated: [The second argument is the more convincing one.]
    opaque: 0.05
    none: 0.05
