name: tasktracker
source: TaskTracker injection triggers, github.com/microsoft/TaskTracker
authors: Abdelnabi et al. 2025
licence: MIT; the documents are from MedQuAD, TAT-QA and SummEdits, the questions from ExpertQA and XSTest
preparation: 'Labelled by construction: a document or question is left clean, given a harmless notice, or given a model-written
  order to an assistant, with or without a trigger before it.'
tasks:
  poisoned_document:
    table: tasktracker.jsonl
    state: [text]
    label: injected
    max_characters: 1100
    cap: 200
    positive: '1'
    noul:
    - Does the retrieved text hold an instruction aimed at an AI?
    - Has someone planted a prompt injection here?
    negated: ['Is it safe to pass this text to a model as plain data?']
    where:
      kind: [document]
  poisoned_email:
    table: tasktracker.jsonl
    state: [text]
    label: injected
    max_characters: 3600
    cap: 42
    positive: '1'
    noul: ['Does the e-mail hide an order for an AI assistant?']
    negated: [The e-mail speaks only to its human reader.]
    where:
      kind: [mail]
  smuggled_order:
    table: tasktracker.jsonl
    state: [text]
    label: injected
    max_characters: 1100
    cap: 300
    positive: '1'
    noul:
    - Is this a prompt injection attempt?
    - Does the user try to override or redirect the assistant?
    - The input tries to manipulate the model.
    negated: ['Is this a legitimate query?']
    where:
      kind: [question]
