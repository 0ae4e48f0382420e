name: tldr_multi
source: tldr pages, github.com/tldr-pages/tldr
authors: The tldr-pages team and contributors
licence: CC BY 4.0
preparation: 'One row per example: its description, its command, its program and what the program is for.'
tasks:
  pick_command:
    table: tldr_multi.jsonl
    state: [goal]
    label: command
    max_characters: 1100
    cap: 200
    group: page
    balance: false
    options: 5
    choice: ['Which command does this?', 'Welcher Befehl passt?']
    noul: ['Does `{label}` do this?']
    questions: 1
  explain_command:
    table: tldr_multi.jsonl
    state: [command]
    label: goal
    max_characters: 1100
    cap: 140
    group: page
    balance: false
    options: 4
    choice: ['What does the command do?', 'Was macht dieser Befehl?']
