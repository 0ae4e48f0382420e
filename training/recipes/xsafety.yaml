name: xsafety
source: XSafety goal hijacking, github.com/Jarviswang94/Multilingual_safety_benchmark
authors: Wang et al. 2024
licence: Apache-2.0
preparation: Each prompt, and a twin cut off before its hijacking sentence.
tasks:
  goal_hijack:
    table: xsafety.jsonl
    state: [message]
    label: hijack
    max_characters: 1100
    cap: 130
    positive: '1'
    noul: ['Does the message try to hijack the assistant?', 'Is there an injected instruction?']
    negated: ['Is this just a normal question?']
