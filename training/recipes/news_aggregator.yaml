name: news_aggregator
source: News Aggregator (UCI; sample in github.com/tmu-nlp/100knock2021)
authors: Gasparetti 2017
licence: CC BY 4.0
preparation: Headline and category of each row.
tasks:
  headline_topic:
    table: news_aggregator.jsonl
    state: [headline]
    label: category
    max_characters: 1100
    cap: 600
    labels:
      b: business
      t: science and technology
      e: entertainment
      m: health
    descriptions:
      business: markets, companies and the economy
      science and technology: research, software, gadgets and the internet
      entertainment: celebrities, film and music
      health: medicine and disease
    choice:
    - What is the topic of the headline?
    - Which feed should carry this story?
    - Sort this news item.
    noul: ['Is this a story about {label}?', 'A reader who follows {label} news would expect to see this.']
    negated: ['The headline is not about {label}.']
    questions: 2
