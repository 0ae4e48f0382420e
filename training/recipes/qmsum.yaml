name: qmsum
source: QMSum, github.com/Yale-LILY/QMSum
authors: Zhong et al. 2021
licence: MIT
preparation: One row per specific query whose relevant span of the transcript is short, with that span and its meeting.
tasks:
  meeting_query:
    table: qmsum.jsonl
    state: [excerpt]
    label: query
    max_characters: 2200
    cap: 90
    group: meeting
    balance: false
    options: 4
    choice: ['Which request does this part of the meeting answer?']
    noul: ['Is this the part of the meeting needed for: {label}']
    questions: 2
  minutes_match:
    table: qmsum.jsonl
    state: [excerpt]
    label: minutes
    max_characters: 2200
    cap: 110
    group: meeting
    balance: false
    noul: ['Do these minutes record this part of the meeting? {label}']
