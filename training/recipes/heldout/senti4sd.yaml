name: senti4sd
source: Senti4SD, github.com/collab-uniba/Senti4SD
authors: Calefato et al. 2018
licence: MIT; posts CC BY-SA
preparation: The test partition; polarity as -1, 0 or 1.
tasks:
  developer_mood:
    table: senti4sd.jsonl
    state: [post]
    label: polarity
    max_characters: 400
    cap: 40
    range: [-1, 1]
    score:
    - ask: What mood does the developer show?
      levels: [annoyed or unhappy, matter-of-fact, pleased]
    opaque: 0.05
    none: 0.05
