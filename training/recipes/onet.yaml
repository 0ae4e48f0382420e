name: onet
source: O*NET database (copy in github.com/eugene-maina72/Phase_5_Capstone_Project-SmartPath)
authors: National Center for O*NET Development, US Department of Labor
licence: CC BY 4.0
preparation: Occupations with their job zone and major group, and task statements with their occupation.
tasks:
  preparation:
    table: onet_jobs.jsonl
    state: [job, duties]
    label: zone
    max_characters: 1100
    cap: 220
    range: [1, 5]
    score:
    - ask: How much preparation does the job need?
      levels: [little or none, some, medium, considerable, extensive]
    - ask: What schooling is usual for this job?
      levels:
      - none required
      - high school
      - vocational training or an associate degree
      - a bachelor's degree
      - graduate school
    - ask: How easy is this job to enter?
      levels: [takes many years, takes a few years, can be started within months]
      reverse: true
  job_family:
    table: onet_jobs.jsonl
    state: [duties]
    label: group
    max_characters: 1100
    cap: 150
    labels:
      '11': management
      '13': business and finance
      '15': computing and mathematics
      '17': architecture and engineering
      '19': science
      '23': legal
      '25': education
      '27': arts, media and sport
      '29': health care
      '31': health care
      '33': protective services
      '35': food service
      '41': sales
      '43': office support
      '45': farming and forestry
      '47': construction
      '49': installation and repair
      '51': production
      '53': transport
    options: 18
    choice: ['Which job family is this?', File this job description.]
    noul: ['Is this a job in {label}?']
    questions: 2
  who_does_it:
    table: onet_tasks.jsonl
    state: [task]
    label: occupation
    max_characters: 1100
    cap: 160
    options: 8
    choice: ['Whose job is this?', 'Who should be assigned the task?']
    noul: ['Is this work for {label}?']
    questions: 2
