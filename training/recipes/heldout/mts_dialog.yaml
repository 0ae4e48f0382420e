name: mts_dialog
source: MTS-Dialog, github.com/abachaa/MTS-Dialog
authors: Ben Abacha et al. 2023
licence: CC BY 4.0
preparation: The training set; and the automatic summaries of the correlation study, joined by position with their manual
  scores.
tasks:
  note_section:
    table: mts_sections.jsonl
    state: [dialogue]
    label: section_header
    max_characters: 600
    cap: 40
    labels:
      FAM/SOCHX: family and social history
      PASTMEDICALHX: past medical history
      CC: chief complaint
      PASTSURGICAL: past surgical history
      ALLERGY: allergies
      ROS: review of systems
      MEDICATIONS: medications
      EXAM: physical exam
      DISPOSITION: disposition
      IMMUNIZATIONS: immunizations
    choice: ['Which section of the clinical note should this exchange be written up in?']
    opaque: 0.05
    none: 0.05
  summary_coverage:
    table: mts_summaries.jsonl
    state: [reference, summary]
    label: recall
    max_characters: 600
    cap: 40
    range: [0, 1]
    score:
    - ask: How many of the facts in the reference note does the summary keep?
      levels: [few or none, about half, most or all]
    opaque: 0.05
    none: 0.05
