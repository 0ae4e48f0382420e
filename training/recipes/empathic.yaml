name: empathic
source: Empathic Reactions, github.com/wwbp/empathic_reactions
authors: Buechel et al. 2018
licence: CC BY 4.0
preparation: messages.csv as it is.
tasks:
  distress:
    table: empathic.jsonl
    state: [essay]
    label: distress
    max_characters: 480
    cap: 100
    range: [1, 7]
    score:
    - ask: How distressed is the writer by the news?
      levels: [calm, somewhat troubled, deeply upset]
    - ask: Rate how shaken the author feels.
      levels: ['1: not at all', '2', '3', '4: very much']
