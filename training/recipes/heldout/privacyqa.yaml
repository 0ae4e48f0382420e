name: privacyqa
source: PrivacyQA question categories, github.com/AbhilashaRavichander/PrivacyQA_EMNLP
authors: Ravichander et al. 2019
licence: MIT
preparation: The OPP-115 annotations of the training questions; `category` is set where exactly one applies.
tasks:
  policy_section:
    table: privacyqa.jsonl
    state: [question]
    label: category
    max_characters: 1100
    cap: 40
    labels:
      first: collection and use
      third: third-party sharing
      datasecurity: security
      dataretention: retention
      user_access: access and deletion
      user_choice: choice and control
    descriptions:
      collection and use: what the app itself gathers and why
      third-party sharing: who else gets the data
      security: how data is protected
      retention: how long data is kept
      access and deletion: seeing, editing or erasing data
      choice and control: opting in or out
    choice: ['Which section of a privacy policy would answer this?']
    opaque: 0.05
    none: 0.05
  about_sharing:
    table: privacyqa.jsonl
    state: [question]
    label: category
    max_characters: 1100
    cap: 40
    positive: sharing
    noul: ['Does the user ask about data being passed to other parties?']
    labels:
      third: sharing
      first: not sharing
      datasecurity: not sharing
      dataretention: not sharing
    opaque: 0.05
    none: 0.05
