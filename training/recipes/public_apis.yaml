name: public_apis
source: Public APIs list, github.com/public-apis/public-apis
authors: The public-apis contributors
licence: MIT
preparation: One row per listed API, with the heading that it stands under.
tasks:
  category:
    table: public_apis.jsonl
    state: [name, description]
    label: category
    max_characters: 1100
    cap: 200
    options: 25
    choice: ['Which category of the directory fits this API?']
    noul: ['Is this an API for {label}?']
    questions: 2
  browser_ready:
    table: public_apis.jsonl
    state: [name, description, auth, https, cors]
    label: open
    max_characters: 1100
    cap: 70
    positive: '1'
    noul: ['Does it need no authentication and also support CORS?']
    negated: [Either it needs credentials or CORS support is not confirmed.]
