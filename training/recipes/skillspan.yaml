name: skillspan
source: SkillSpan, github.com/kris927b/SkillSpan
authors: Zhang et al. 2022
licence: MIT
preparation: One row per sentence of a job posting, marked if it holds a skill or knowledge span.
tasks:
  names_skill:
    table: skillspan.jsonl
    state: [sentence]
    label: names_skill
    max_characters: 1100
    cap: 100
    positive: '1'
    noul: ['Does this line of the job ad name a skill or knowledge that the candidate needs?']
    negated: [The line asks for no skill or knowledge.]
