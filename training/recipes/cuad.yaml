name: cuad
source: CUAD v1, github.com/TheAtticusProject/cuad (master_clauses.csv)
authors: Hendrycks et al. 2021, The Atticus Project
licence: CC BY 4.0
preparation: One row per clause that has exactly one type. In cuad_terms, one row per clause and the answer that the reviewers
  drew from it.
tasks:
  restrictive_covenants:
    table: cuad.jsonl
    state: [clause]
    label: type
    max_characters: 600
    cap: 170
    labels:
      Most Favored Nation: most favoured nation
      Non-Compete: non-compete
      Exclusivity: exclusivity
      No-Solicit Of Customers: customer non-solicitation
      No-Solicit Of Employees: employee non-solicitation
      Non-Disparagement: non-disparagement
      Rofr/Rofo/Rofn: right of first refusal
    descriptions:
      most favoured nation: promises terms at least as good as any third party gets
      non-compete: limits a party's freedom to compete
      exclusivity: commits a party to deal only with the other
      customer non-solicitation: bars a party from approaching the other's customers
      employee non-solicitation: bars a party from recruiting the other's staff
      non-disparagement: forbids speaking ill of the other party
      right of first refusal: gives a party the first chance to buy, license or negotiate
    choice: ['Which restriction does this clause impose?', 'What kind of covenant is this?']
    noul:
    - This clause {description}.
    - Is the clause about {label}?
    - Is this a provision that {description}?
    negated: ['Nothing in this text {description}.']
    questions: 2
  money_terms:
    table: cuad.jsonl
    state: [clause]
    label: type
    max_characters: 600
    cap: 170
    labels:
      Revenue/Profit Sharing: revenue sharing
      Price Restrictions: price restriction
      Minimum Commitment: minimum commitment
      Volume Restriction: volume restriction
      Cap On Liability: liability cap
      Liquidated Damages: liquidated damages
      Insurance: insurance
    descriptions:
      revenue sharing: gives a party a share of the other's revenue or profit
      price restriction: limits how prices may be raised or lowered
      minimum commitment: sets a least amount that must be bought or delivered
      volume restriction: sets a ceiling on use, or a fee above it
      liability cap: limits what can be recovered for a breach
      liquidated damages: fixes a sum payable on breach or termination
      insurance: requires insurance cover to be kept
    choice: ['Which commercial term does the clause set?', 'How should this clause be filed?']
    noul:
    - This clause {description}.
    - Is the clause about {label}?
    - Is this a provision that {description}?
    negated: ['Nothing in this text {description}.']
    questions: 2
  ip_terms:
    table: cuad.jsonl
    state: [clause]
    label: type
    max_characters: 600
    cap: 170
    labels:
      Ip Ownership Assignment: IP assignment
      Joint Ip Ownership: joint IP ownership
      License Grant: licence grant
      Source Code Escrow: source code escrow
      Covenant Not To Sue: covenant not to sue
    descriptions:
      IP assignment: makes intellectual property the other party's
      joint IP ownership: has both parties own intellectual property together
      licence grant: grants a licence
      source code escrow: has source code deposited with a third party
      covenant not to sue: bars a party from contesting the other's rights or bringing claims
    choice:
    - What does this clause do about intellectual property?
    - Pick the heading for this IP provision.
    noul:
    - This clause {description}.
    - Is the clause about {label}?
    - Is this a provision that {description}?
    negated: ['Nothing in this text {description}.']
    questions: 2
  lifecycle_terms:
    table: cuad.jsonl
    state: [clause]
    label: type
    max_characters: 600
    cap: 170
    labels:
      Renewal Term: renewal term
      Governing Law: governing law
      Termination For Convenience: termination for convenience
      Change Of Control: change of control
      Anti-Assignment: anti-assignment
      Post-Termination Services: post-termination duties
      Audit Rights: audit rights
      Warranty Duration: warranty period
      Third Party Beneficiary: third-party beneficiary
    descriptions:
      renewal term: says how the contract renews once its first term ends
      governing law: names the law that governs the contract
      termination for convenience: lets a party end the contract without cause
      change of control: takes effect if a party is acquired or merges
      anti-assignment: requires consent or notice before the contract is transferred
      post-termination duties: imposes duties that continue after the contract ends
      audit rights: lets a party inspect the other's books or premises
      warranty period: says how long a warranty lasts
      third-party beneficiary: lets someone outside the contract enforce it
    choice: ['What type of provision is this?', 'Under which heading would a lawyer list this clause?']
    noul:
    - This clause {description}.
    - Is the clause about {label}?
    - Is this a provision that {description}?
    negated: ['Nothing in this text {description}.']
    questions: 2
  jurisdiction:
    table: cuad_terms.jsonl
    state: [clause]
    label: answer
    max_characters: 500
    cap: 70
    where:
      term: [Governing Law]
    options: 8
    choice: ['Whose law applies?', 'Which jurisdiction governs the contract?']
    noul: ['The contract is governed by the law of {label}.']
    negated: ['Does a law other than that of {label} apply?']
    questions: 2
  notice_period:
    table: cuad_terms.jsonl
    state: [clause]
    label: answer
    max_characters: 650
    cap: 60
    where:
      term: [Notice Period To Terminate Renewal]
    choice: ['How much notice stops the contract from renewing?']
    noul: ['Is the notice period {label}?']
    questions: 2
  renewal_length:
    table: cuad_terms.jsonl
    state: [clause]
    label: answer
    max_characters: 650
    cap: 60
    where:
      term: [Renewal Term]
    labels:
      1 year: one year
      1 years: one year
      successive 1 year: one year
      successive 1 years: one year
      2 years: two years
      successive 2 years: two years
      3 years: three years
      successive 3 years: three years
      5 years: five years
      successive 5 years: five years
    choice: ['How long does each renewal last?']
    noul: ['A renewal runs for {label}.']
    questions: 2
