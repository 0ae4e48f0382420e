name: finentity
source: FinEntity, github.com/yixuantt/FinEntity
authors: Tang et al. 2023
licence: ODC-BY 1.0
preparation: One row per annotated entity, the first of each paragraph; sentiment as -1, 0 or 1.
tasks:
  entity_outlook:
    table: finentity.jsonl
    state: [text]
    label: sentiment
    max_characters: 500
    cap: 40
    range: [-1, 1]
    score:
    - ask: What does this news imply for {entity}?
      levels: [bearish, neutral, bullish]
    opaque: 0.05
    none: 0.05
