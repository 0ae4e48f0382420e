name: wice
source: WiCE, github.com/ryokamoi/wice
authors: Kamoi et al. 2023
licence: ODC-BY 1.0; text CC BY-SA and Common Crawl terms
preparation: The first oracle chunk of each development and test claim; support as 0, 1 or 2.
tasks:
  support_level:
    table: wice.jsonl
    state: [claim, source]
    label: support
    max_characters: 1900
    cap: 300
    range: [0, 2]
    score:
    - ask: How much of the claim does the source back?
      levels: [none of it, some of it, all of it]
    - ask: Check the citation.
      levels: [not supported, partly supported, fully supported]
    - ask: How much of the claim goes beyond the source?
      levels: [nothing, some details, everything]
      reverse: true
