name: peps
source: Python Enhancement Proposals, github.com/python/peps
authors: The PEP authors
licence: public domain or CC0
preparation: 'One row per PEP: title, the opening of its abstract, type and status.'
tasks:
  area:
    table: peps.jsonl
    state: [title, abstract]
    label: topic
    max_characters: 1100
    cap: 120
    labels:
      Packaging: packaging
      Typing: typing
      Governance: governance
      Release: release
      core: core
    descriptions:
      packaging: installers, indexes and metadata
      typing: static type hints
      governance: how the project is run
      release: a release schedule
      core: the language, interpreter or standard library
    choice: ['Which group should review the proposal?']
    noul: ['Is the proposal about {description}?']
    questions: 2
  document_type:
    table: peps.jsonl
    state: [title, abstract]
    label: type
    max_characters: 1100
    cap: 90
    labels:
      Standards Track: standard
      Informational: informational
      Process: process
    descriptions:
      standard: proposes a technical change
      informational: gives guidance or a schedule
      process: changes how the project works
    choice: ['What type of proposal is this?']
