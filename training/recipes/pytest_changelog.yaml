name: pytest_changelog
source: pytest changelog, github.com/pytest-dev/pytest
authors: Holger Krekel and contributors
licence: MIT
preparation: One row per entry, with the heading that it stands under.
tasks:
  release_note:
    table: pytest_changelog.jsonl
    state: [entry]
    label: heading
    max_characters: 380
    cap: 150
    labels:
      bug fixes: bug fixes
      features: features and improvements
      new features: features and improvements
      improvements: features and improvements
      improved documentation: documentation
      deprecations: deprecations
      breaking changes: breaking changes
      removals: breaking changes
    choice: ['Under which heading of the release notes does this go?']
    noul: ['Does this belong under "{label}"?']
    questions: 2
  version_bump:
    table: pytest_changelog.jsonl
    state: [entry]
    label: heading
    max_characters: 380
    cap: 75
    none: 0
    labels:
      bug fixes: patch
      features: minor
      new features: minor
      breaking changes: major
      removals: major
    descriptions:
      patch: a compatible fix
      minor: a compatible addition
      major: may break users
    choice: ['Which semantic version bump does the change call for?']
