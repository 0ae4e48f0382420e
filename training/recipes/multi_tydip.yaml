name: tydip
source: TyDiP (not English), github.com/Genius1237/TyDiP
authors: Srinivasan and Choi 2022
licence: CC BY 4.0
preparation: The test tables; the z-score held to -1.5 to 1.5.
tasks:
  politeness:
    table: tydip.jsonl
    state: [sentence]
    label: score
    max_characters: 300
    cap: 240
    range: [-1.5, 1.5]
    score:
    - ask: How polite is the request?
      levels: [rude, brusque, neutral, courteous, very polite]
    - ask: How rude is it?
      levels: [not at all, slightly, clearly]
      reverse: true
