name: saf
source: Short Answer Feedback (English), github.com/SebOchs/SAF
authors: Filighera et al. 2022
licence: MIT
preparation: One row per student answer, with its question and reference answer; grade as 0, 1 or 2.
tasks:
  answer_grade:
    table: saf.jsonl
    state: [question, reference, answer]
    label: grade
    max_characters: 950
    cap: 40
    range: [0, 2]
    score:
    - ask: Mark the student's answer against the reference.
      levels: [incorrect, partly correct, correct]
    opaque: 0.05
    none: 0.05
