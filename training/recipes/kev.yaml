name: kev
source: Known Exploited Vulnerabilities catalog, github.com/cisagov/kev-data
authors: US Cybersecurity and Infrastructure Security Agency
licence: CC0
preparation: The catalog, with `days_to_fix` worked out from its two dates and held to 28.
tasks:
  weakness:
    table: kev.jsonl
    state: [shortDescription]
    label: cwes
    max_characters: 1100
    cap: 200
    labels:
      CWE-416: use after free
      CWE-78: command injection
      CWE-77: command injection
      CWE-787: buffer overflow
      CWE-122: buffer overflow
      CWE-22: path traversal
      CWE-502: unsafe deserialization
      CWE-843: type confusion
      CWE-287: authentication bypass
      CWE-306: authentication bypass
      CWE-89: SQL injection
      CWE-79: XSS
      CWE-200: information exposure
      CWE-918: SSRF
    descriptions:
      use after free: memory is used once released
      command injection: input reaches a shell
      buffer overflow: writes past the end of a buffer
      path traversal: reaches files outside a folder
      unsafe deserialization: untrusted objects are rebuilt
      type confusion: a value is treated as the wrong type
      authentication bypass: login is missing or can be skipped
      SQL injection: input reaches a database query
      XSS: script runs in a visitor's browser
      information exposure: data leaks
      SSRF: the server is made to send requests
    choice: ['Which class of weakness is this?', 'What is the root cause of the vulnerability?']
    noul: ['Is the flaw a case of {label}?']
    negated: ['The flaw is something other than {label}.']
    questions: 2
  owning_vendor:
    table: kev.jsonl
    state: [cveID, product, shortDescription]
    label: vendorProject
    max_characters: 1100
    cap: 60
    options: 15
    choice: ['Which vendor has to ship the patch?']
  deadline:
    table: kev.jsonl
    state: [cveID, product, dateAdded, dueDate, knownRansomwareCampaignUse]
    label: days_to_fix
    max_characters: 1100
    cap: 90
    range: [0, 28]
    where:
      days_to_fix: ['1', '2', '3', '4', '5', '6', '7', '14', '21', '28']
    score:
    - ask: How long do agencies get from `dateAdded` to `dueDate`?
      levels: [a week or less, two weeks, three weeks or more]
