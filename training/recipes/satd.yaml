name: satd
source: Self-admitted technical debt, github.com/yikun-li/satd-different-sources-data
authors: Li et al. 2023
licence: MIT
preparation: The commit-message and pull-request tables, joined.
tasks:
  admits_debt:
    table: satd.jsonl
    state: [text]
    label: classification
    max_characters: 400
    cap: 160
    positive: debt
    noul:
    - Does the developer mention technical debt, or paying it off?
    - Is this about a shortcut, untidy code or a gap in tests or docs?
    negated: [The message is routine and mentions no technical debt.]
    labels:
      non_debt: no debt
      code_debt: debt
      design_debt: debt
      test_debt: debt
      documentation_debt: debt
  debt_type:
    table: satd.jsonl
    state: [text]
    label: classification
    max_characters: 400
    cap: 160
    labels:
      code_debt: code
      design_debt: design
      test_debt: tests
      documentation_debt: documentation
      build_debt: build
      requirement_debt: requirements
    descriptions:
      code: untidy, dead or slow code
      design: a poor structure or a workaround
      tests: missing or flaky tests
      documentation: wrong or missing docs
      build: dependencies and build scripts
      requirements: something only partly implemented
    choice: ['What kind of technical debt is this about?', 'Which backlog does this remark go to?']
  code_smell:
    table: satd.jsonl
    state: [text]
    label: indicator
    max_characters: 400
    cap: 120
    labels:
      dead_code: dead code
      complex_code: needless complexity
      slow_algorithm: slow algorithm
      duplicated_code: duplication
      flaky_test: flaky test
      lack_of_tests: missing tests
      outdated_documentation: outdated docs
      over-declared_dependencies: unneeded dependency
    choice: ['Which problem does the author point at?']
    noul: ['Is the issue here {label}?']
    questions: 2
