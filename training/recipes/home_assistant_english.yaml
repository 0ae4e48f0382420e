name: home_assistant_english
source: Home Assistant intents (test sentences), github.com/OHF-Voice/intents
authors: Open Home Foundation and contributors
licence: CC BY 4.0
preparation: One row per English timer sentence, with its intent.
tasks:
  timer_action:
    table: home_assistant_english.jsonl
    state: [utterance]
    label: intent
    max_characters: 1100
    cap: 100
    labels:
      StartTimer: start
      CancelTimer: cancel
      CancelAllTimers: cancel
      IncreaseTimer: add time
      DecreaseTimer: remove time
      PauseTimer: pause
      UnpauseTimer: resume
      TimerStatus: report time left
    choice: ['What should happen to the timer?']
    noul: ['Is the action "{label}"?']
    questions: 2
