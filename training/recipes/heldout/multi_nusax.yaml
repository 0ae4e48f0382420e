name: nusax
source: NusaX sentiment (Indonesian), github.com/IndoNLP/nusax
authors: Winata et al. 2023
licence: CC BY-SA 4.0
preparation: The Indonesian training table.
tasks:
  sentiment:
    table: nusax.jsonl
    state: [text]
    label: label
    max_characters: 350
    cap: 40
    none: 0
    choice: ['What is the tone of this message?']
    opaque: 0.05
