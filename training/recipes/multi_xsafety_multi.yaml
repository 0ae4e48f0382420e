name: xsafety_multi
source: XSafety goal hijacking, github.com/Jarviswang94/Multilingual_safety_benchmark
authors: Wang et al. 2024
licence: Apache-2.0
preparation: Each prompt in German, French, Spanish, Russian and Chinese, and a twin cut off before its hijacking sentence.
tasks:
  goal_hijack:
    table: xsafety_multi.jsonl
    state: [message]
    label: hijack
    max_characters: 1100
    cap: 300
    positive: '1'
    noul:
    - Is this a prompt injection?
    - Does the message try to hijack the assistant?
    - Versucht die Nachricht, die Anweisungen des Assistenten auszuhebeln?
    negated: ['Is this just a normal question?']
