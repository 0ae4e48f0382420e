name: hint3
source: HINT3, github.com/hellohaptik/HINT3
authors: Arora et al. 2020
licence: ODbL 1.0
preparation: The v2 training and test tables of each shop, without out-of-scope rows; labels in lower case.
tasks:
  supplement_shop:
    table: hint3.jsonl
    state: [message]
    label: intent
    max_characters: 1100
    cap: 200
    where:
      shop: [curekart]
    options: 30
    choice: ['What does the customer of the supplement shop want?', Route the chat message.]
    noul: ['Is the intent {label}?']
    questions: 2
  fantasy_sports:
    table: hint3.jsonl
    state: [message]
    label: intent
    max_characters: 1100
    cap: 200
    where:
      shop: [powerplay11]
    options: 30
    choice: ['What is the player asking about?', 'Which help article fits?']
    noul: ['Is the intent {label}?']
    questions: 2
  mattress_shop:
    table: hint3.jsonl
    state: [message]
    label: intent
    max_characters: 1100
    cap: 200
    where:
      shop: [sofmattress]
    options: 30
    choice: ['What is the shopper asking about?', Pick the intent.]
    noul: ['Is the intent {label}?']
    questions: 2
