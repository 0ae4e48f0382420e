name: surge_toxicity
source: Toxicity dataset, github.com/surge-ai/toxicity
authors: Surge AI 2021
licence: MIT
preparation: The table as it is.
tasks:
  toxic:
    table: surge_toxicity.jsonl
    state: [text]
    label: is_toxic
    max_characters: 450
    cap: 200
    positive: Toxic
    noul: ['Is this toxic?', 'Would a moderator remove this comment?', The comment is rude or abusive.]
    negated: ['Is the comment civil?']
