name: medical_abstracts
source: Medical Abstracts corpus, github.com/sebischair/Medical-Abstracts-TC-Corpus
authors: Schopf et al. 2022
licence: CC BY-SA 3.0
preparation: medical_tc_test.csv, without the general class.
tasks:
  specialty:
    table: medical_abstracts.jsonl
    state: [abstract]
    label: condition_label
    max_characters: 850
    cap: 160
    labels:
      '1': oncology
      '2': gastroenterology
      '3': neurology
      '4': cardiology
    descriptions:
      oncology: tumours and cancer
      gastroenterology: the digestive system
      neurology: brain and nerves
      cardiology: heart and blood vessels
    choice: ['Which specialty should read this paper?', 'Which field does the abstract belong to?']
    noul: ['Is this a paper in {label}?', 'The study concerns {description}.']
    negated: ['This has nothing to do with {description}.']
    questions: 2
