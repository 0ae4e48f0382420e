name: citation_integrity
source: Citation-Integrity, github.com/ScienceNLP-Lab/Citation-Integrity (tables in jedick/MLE-capstone-project)
authors: Sarol et al. 2024
licence: MIT
preparation: One row per citing sentence with the cited passages; citation marks removed.
tasks:
  accurate_citation:
    table: citation_integrity.jsonl
    state: [citing_sentence, cited_text]
    label: verdict
    max_characters: 1200
    cap: 110
    positive: accurate
    noul: ['Does the cited text back what is claimed?']
    negated: ['Is the source misrepresented or beside the point?']
    labels:
      SUPPORT: accurate
      REFUTE: inaccurate
      NONE: inaccurate
