name: abcd
source: ABCD agent guidelines, github.com/asappresearch/abcd
authors: Chen et al. 2021
licence: MIT
preparation: One row per step of a procedure, with its button masked in the text.
tasks:
  agent_tool:
    table: abcd.jsonl
    state: [procedure, step]
    label: tool
    max_characters: 1100
    cap: 70
    options: 6
    choice: ['Which tool does this step of the support playbook call for?']
