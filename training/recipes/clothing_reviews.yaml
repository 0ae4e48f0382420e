name: clothing_reviews
source: Women's E-Commerce Clothing Reviews (copy in github.com/gretelai/gretel-blueprints)
authors: Brooks 2018
licence: CC0
preparation: The table as it is; this copy cuts reviews short.
tasks:
  rating:
    table: clothing_reviews.jsonl
    state: [review_text, age, class_name]
    label: rating
    max_characters: 520
    cap: 250
    range: [1, 5]
    score:
    - ask: How did the garment go down?
      levels: [a disaster, a let-down, so-so, good, a new favourite]
    - ask: Give the grade that the buyer would.
      levels: [F, D, C, B, A]
    - ask: How disappointed is the reviewer?
      levels: [not at all, slightly, moderately, very, extremely]
      reverse: true
    - ask: How likely is a repeat purchase?
      levels: [very unlikely, unlikely, even odds, likely, very likely]
    - ask: How urgently should the product team read this?
      levels: [no need, when there is time, today]
      reverse: true
  recommends:
    table: clothing_reviews.jsonl
    state: [review_text]
    label: recommended_ind
    max_characters: 450
    cap: 100
    positive: '1'
    noul: ['Would the buyer recommend the item?']
    negated: [The reviewer would advise against buying it.]
