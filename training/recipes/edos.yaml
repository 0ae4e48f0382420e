name: edos
source: EDOS, github.com/rewire-online/edos
authors: Kirk et al. 2023
licence: CC0
preparation: The aggregated labels.
tasks:
  sexist:
    table: edos.jsonl
    state: [text]
    label: label_sexist
    max_characters: 1100
    cap: 140
    positive: sexist
    noul: ['Is the post sexist?', The post demeans women.]
    negated: ['Whatever else it is, the post is not sexist.']
  sexism_kind:
    table: edos.jsonl
    state: [text]
    label: label_category
    max_characters: 1100
    cap: 120
    labels:
      1. threats, plans to harm and incitement: threat
      2. derogation: derogation
      3. animosity: animosity
      4. prejudiced discussions: prejudiced argument
    descriptions:
      threat: wishes or urges harm
      derogation: insults or dehumanises women outright
      animosity: casual slurs, stereotypes or condescension
      prejudiced argument: denies or justifies discrimination
    choice: ['Which form of sexism is this?']
  sexism_form:
    table: edos.jsonl
    state: [text]
    label: label_vector
    max_characters: 1100
    cap: 90
    labels:
      1.1 threats of harm: threat of harm
      2.3 dehumanising attacks & overt sexual objectification: objectification
      3.2 immutable gender differences and gender stereotypes: stereotype
      3.3 backhanded gendered compliments: backhanded compliment
      3.4 condescending explanations or unwelcome advice: condescending advice
    choice: ['Which policy code fits the post best?']
