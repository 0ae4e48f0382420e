name: tldr
source: tldr pages, github.com/tldr-pages/tldr
authors: The tldr-pages team and contributors
licence: CC BY 4.0
preparation: 'One row per example: its description, its command, its program and what the program is for.'
tasks:
  pick_command:
    table: tldr.jsonl
    state: [goal]
    label: command
    max_characters: 1100
    cap: 200
    group: page
    balance: false
    options: 5
    choice: ['Which command does this?', 'What should be typed?']
    noul: ['Does `{label}` do this?']
    questions: 1
  pick_program:
    table: tldr_programs.jsonl
    state: [goal]
    label: program
    max_characters: 1100
    cap: 120
    options: 6
    choice: ['Which program is the tool for this job?']
  explain_command:
    table: tldr.jsonl
    state: [command]
    label: goal
    max_characters: 1100
    cap: 140
    group: page
    balance: false
    options: 4
    choice: ['What does the command do?']
