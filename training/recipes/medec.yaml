name: medec
source: MEDEC-MS, github.com/abachaa/MEDEC
authors: Ben Abacha et al. 2024
licence: CC BY 4.0
preparation: One row per corrected sentence, with the type of the error that it repairs.
tasks:
  clinical_step:
    table: medec.jsonl
    state: [sentence]
    label: type
    max_characters: 300
    cap: 90
    labels:
      diagnosis: diagnosis
      causalOrganism: pathogen
      pharmacotherapy: drug therapy
      management: management
    descriptions:
      diagnosis: names the condition
      pathogen: names the organism responsible
      drug therapy: names a medicine to give
      management: orders a test, procedure or other next step
    choice: ['What does this line of a case note record?']
    noul: ['This sentence {description}.']
    questions: 2
