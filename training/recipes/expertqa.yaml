name: expertqa
source: ExpertQA, github.com/chaitanyamalaviya/ExpertQA
authors: Malaviya et al. 2024
licence: MIT
preparation: The first-round questions with their askers' fields; and one row per judged claim of the lfqa test and validation
  answers.
tasks:
  expert_field:
    table: expertqa_questions.jsonl
    state: [question]
    label: field
    max_characters: 400
    cap: 200
    labels:
      Healthcare / Medicine: medicine
      Medicine: medicine
      Engineering and Technology: engineering
      Law: law
      Chemistry: chemistry
      Psychology: psychology
      Business: business
      Biology: biology
      Education: education
      Visual Arts: visual arts
      Architecture: architecture
      Linguistics: linguistics
      History: history
      Music: music
      Physics and Astronomy: physics
      Economics: economics
      Political Science: political science
      Literature: literature
    choice: ['Which expert should get this question?', 'What field is this from?']
    noul: ['Is this a question for someone in {label}?']
    questions: 2
  sentence_value:
    table: expertqa_claims.jsonl
    state: [question, sentence]
    label: relevance
    max_characters: 500
    cap: 150
    range: [0, 2]
    score:
    - ask: How much does the sentence contribute to answering the question?
      levels: [nothing, a little, it is central]
  needs_citation:
    table: expertqa_claims.jsonl
    state: [sentence]
    label: needs_citation
    max_characters: 350
    cap: 100
    positive: 'Yes'
    noul: ['Does this sentence make a claim that needs a source?']
    negated: ['This is filler or common sense, and needs no citation.']
  citation_holds:
    table: expertqa_claims.jsonl
    state: [sentence, evidence]
    label: support
    max_characters: 1250
    cap: 120
    positive: complete
    noul: ['Does the evidence fully support the sentence?']
    negated: ['Does the sentence say more than its evidence does?']
    labels:
      Complete: complete
      Incomplete: incomplete
      Partial: incomplete
