name: nlu_corpora
source: NLU Evaluation Corpora, github.com/sebischair/NLU-Evaluation-Corpora
authors: Braun et al. 2017
licence: CC BY-SA 3.0
preparation: One row per sentence of the AskUbuntu and WebApplications corpora.
tasks:
  ubuntu_intent:
    table: nlu_corpora.jsonl
    state: [text]
    label: intent
    max_characters: 1100
    cap: 40
    where:
      corpus: [AskUbuntu]
    labels:
      Software Recommendation: software advice
      Shutdown Computer: shutdown
      Make Update: upgrade
      Setup Printer: printer
    descriptions:
      software advice: looking for a program for a job
      shutdown: turning the machine off
      upgrade: moving to a newer release
      printer: getting a printer or scanner to work
    choice:
    - Which help topic does this forum question belong to?
    - What does the Linux user need help with?
    opaque: 0.05
    none: 0.05
  webapp_intent:
    table: nlu_corpora.jsonl
    state: [text]
    label: intent
    max_characters: 1100
    cap: 40
    where:
      corpus: [WebApplications]
    labels:
      Find Alternative: find_alternative
      Filter Spam: filter_spam
      Delete Account: delete_account
      Sync Accounts: sync_accounts
      Change Password: change_password
      Export Data: export_data
    descriptions:
      find_alternative: wants a similar service
      filter_spam: unwanted mail
      delete_account: wants to leave a service
      sync_accounts: keeping services in step
      change_password: new or lost credentials
      export_data: taking data out
    choice: ['What is the user trying to do?', Classify the question about a web application.]
    opaque: 0.05
    none: 0.05
