name: medquad
source: MedQuAD, github.com/abachaa/MedQuAD
authors: Ben Abacha and Demner-Fushman 2019
licence: CC BY 4.0
preparation: One row per question; `passage` is the opening sentences of its answer, `document` its file, `institute` the
  number of its collection. In medquad_pairs each question meets its own passage (2), another passage on the same condition
  (1), and the same kind of passage on another condition (0).
tasks:
  passage_aspect:
    table: medquad.jsonl
    state: [passage]
    label: kind
    max_characters: 1100
    cap: 200
    labels:
      symptoms: symptoms
      treatment: treatment
      causes: cause
      genetic changes: cause
      inheritance: inheritance
      frequency: prevalence
      outlook: prognosis
      research: research
      exams and tests: diagnosis
      prevention: prevention
    descriptions:
      symptoms: what patients notice
      treatment: how it is managed
      cause: why it arises
      inheritance: how it runs in families
      prevalence: how common it is
      prognosis: the likely course
      research: studies under way
      diagnosis: how it is detected
      prevention: how to avoid it
    choice:
    - Which aspect of the condition does the passage cover?
    - Under which heading of a health page does this go?
    noul: ['Is the passage mainly about {label}?', 'The text explains {description}.']
    questions: 2
  source_institute:
    table: medquad.jsonl
    state: [passage]
    label: institute
    max_characters: 1100
    cap: 100
    where:
      kind: [information]
    labels:
      '1': cancer
      '5': diabetes, digestion and kidneys
      '6': brain and nerves
      '8': heart, lungs and blood
      '9': infectious disease
    none: 0
    choice: ['Which institute would publish this page?']
  question_answered:
    table: medquad_specific.jsonl
    state: [passage]
    label: question
    max_characters: 1100
    cap: 160
    group: document
    balance: false
    none: 0.25
    options: 5
    choice: ['Which question does this passage answer?']
    noul: ['Does the passage answer this: {label}', 'Is this useful for someone who asks "{label}"']
    negated: ['The text leaves this question open: {label}']
    questions: 1
  relevance_grade:
    table: medquad_pairs.jsonl
    state: [query, passage]
    label: grade
    max_characters: 1100
    cap: 210
    where:
      half: ['0']
    range: [0, 2]
    score:
    - ask: How relevant is the passage to the query?
      levels: [about something else, 'right subject, but does not answer', answers the query]
    - ask: Grade this search result.
      levels: [irrelevant, related, exact]
    - ask: How far off is the retrieved text?
      levels: [on target, near miss, wrong subject]
      reverse: true
  passage_answers:
    table: medquad_pairs.jsonl
    state: [query, passage]
    label: grade
    max_characters: 1100
    cap: 240
    positive: answers
    noul:
    - Does the passage answer the query?
    - Could the query be answered from this passage alone?
    - The passage holds what the searcher wants.
    negated: ['Should this result be dropped because it fails to answer the query?']
    where:
      half: ['1']
    labels:
      '2': answers
      '0': does not answer
      '1': does not answer
