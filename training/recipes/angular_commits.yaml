name: angular_commits
source: Angular CLI commit history, github.com/angular/angular-cli
authors: Google and contributors
licence: MIT
preparation: The subject of each conventional commit, with its type taken off as the label.
tasks:
  commit_type:
    table: angular_commits.jsonl
    state: [subject]
    label: type
    max_characters: 1100
    cap: 240
    labels:
      fix: fix
      feat: feat
      docs: docs
      test: test
      refactor: refactor
      build: build
      ci: ci
      perf: perf
    descriptions:
      fix: repairs a bug
      feat: adds a capability
      docs: documentation only
      test: tests only
      refactor: restructures code without changing behaviour
      build: dependencies and the build
      ci: continuous integration
      perf: speed or memory
    choice: ['Which conventional-commit type fits?', 'What kind of change is this?']
    noul: ['Should this commit be tagged {label}?']
    questions: 2
