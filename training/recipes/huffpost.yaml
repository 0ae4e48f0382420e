name: huffpost
source: News Category Dataset (a five-section sample in github.com/KengChiChang/poli-179-lab)
authors: Misra 2022
licence: CC BY 4.0
preparation: Headline and summary joined as `text`.
tasks:
  section:
    table: huffpost.jsonl
    state: [text]
    label: category
    max_characters: 500
    cap: 400
    labels:
      POLITICS: politics
      TRAVEL: travel
      SPORTS: sports
      BUSINESS: business
      ENTERTAINMENT: entertainment
    descriptions:
      politics: government, elections and policy
      travel: trips and destinations
      sports: athletes, teams and games
      business: companies, work and the economy
      entertainment: film, television, music and celebrities
    choice:
    - Which section of the paper ran this story?
    - Which desk should get this item?
    - What is the article about?
    noul: ['Is this {label} news?', 'The story is about {description}.']
    negated: ['This does not belong in the {label} section.']
    questions: 2
