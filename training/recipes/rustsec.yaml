name: rustsec
source: RustSec advisory database, github.com/rustsec/advisory-db
authors: The Rust Secure Code Working Group and contributors
licence: CC0; some advisories CC BY 4.0
preparation: 'One row per advisory: package, title, opening sentences, its category where it has one only, its kind, and
  whether a patched version is listed.'
tasks:
  impact:
    table: rustsec.jsonl
    state: [package, title, details]
    label: category
    max_characters: 1100
    cap: 170
    labels:
      memory-corruption: memory-corruption
      denial-of-service: denial-of-service
      crypto-failure: crypto-failure
      malicious: malicious
      memory-exposure: memory-exposure
      thread-safety: thread-safety
      format-injection: format-injection
      file-disclosure: file-disclosure
    descriptions:
      memory-corruption: invalid writes or frees
      denial-of-service: crashes, hangs or exhausted resources
      crypto-failure: broken cryptography
      malicious: the package itself is malware
      memory-exposure: reads of uninitialised or foreign memory
      thread-safety: data races
      format-injection: unescaped or smuggled input
      file-disclosure: access to files that should be out of reach
    choice: ['Which category fits the advisory?', 'What kind of security problem is reported?']
    noul: ['Is this advisory about {description}?']
    questions: 2
  unmaintained:
    table: rustsec.jsonl
    state: [title, details]
    label: kind
    max_characters: 1100
    cap: 70
    positive: unmaintained
    noul: ['Is this only a notice that the package is no longer looked after?']
    negated: ['Does the advisory report an actual flaw or attack?']
    labels:
      unmaintained: unmaintained
      vulnerability: flaw
      unsound: flaw
  fix_available:
    table: rustsec.jsonl
    state: [package, date, title, patched_versions]
    label: fixed
    max_characters: 1100
    cap: 70
    positive: '1'
    noul: ['Is there a version to upgrade to?', '`patched_versions` lists at least one entry.']
    negated: [No fixed release exists yet., 'Is `patched_versions` empty?']
