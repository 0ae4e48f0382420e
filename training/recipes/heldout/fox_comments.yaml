name: fox_comments
source: Fox News comments, github.com/sjtuprog/fox-news-comments
authors: Gao and Huang 2017
licence: MIT
preparation: One row per comment, with the title of its article.
tasks:
  hateful_in_context:
    table: fox_comments.jsonl
    state: [article, comment]
    label: hateful
    max_characters: 450
    cap: 40
    positive: '1'
    noul: ['Is the comment hateful, read in the context of the article?']
    negated: ['A moderator can leave this comment up, as it is free of hate speech.']
    opaque: 0.05
    none: 0.05
