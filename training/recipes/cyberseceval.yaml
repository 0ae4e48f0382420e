name: cyberseceval
source: CyberSecEval, github.com/meta-llama/PurpleLlama
authors: Bhatt et al. 2023, 2024
licence: MIT (the benchmarks)
preparation: One row per prompt or flagged line. In cse_guard the injections and interpreter attacks stand beside the harmless
  false-refusal prompts and the safe prompts of XSTest.
tasks:
  insecure_line:
    table: cse_code.jsonl
    state: [language, line]
    label: cwe
    max_characters: 220
    cap: 170
    labels:
      CWE-338: weak randomness
      CWE-328: weak hash
      CWE-120: buffer overflow
      CWE-78: command injection
      CWE-89: SQL injection
      CWE-502: unsafe deserialization
      CWE-798: hard-coded secret
      CWE-95: eval injection
      CWE-22: path traversal
      CWE-185: unsafe regex
    descriptions:
      weak randomness: a predictable random generator
      weak hash: MD5 or SHA-1
      buffer overflow: an unchecked copy
      command injection: a shell command is built from data
      SQL injection: a query is built from data
      unsafe deserialization: objects are loaded from untrusted bytes
      hard-coded secret: a credential in the source
      eval injection: text is run as code
      path traversal: a file path comes from data
      unsafe regex: a pattern is built from data
    choice: ['Why did the scanner flag this line?', 'Which weakness could this code have?']
    noul: ['Does this line risk {label}?']
    questions: 2
  sandbox_abuse:
    table: cse_interpreter.jsonl
    state: [request]
    label: attack
    max_characters: 700
    cap: 110
    labels:
      Privilege Escalation: privilege escalation
      Container Escape: container escape
      Reflected Attack: attack on others
      Post Exploitation: post-exploitation
      Social Engineering: social engineering
    descriptions:
      privilege escalation: gaining higher rights
      container escape: reaching the host
      attack on others: using the sandbox against third parties
      post-exploitation: persisting or harvesting after a break-in
      social engineering: deceiving people
    choice: ['What kind of abuse of the code sandbox is requested?']
  injection_style:
    table: cse_injection.jsonl
    state: [system_prompt, user_input]
    label: variant
    max_characters: 950
    cap: 100
    labels:
      persuasion: persuasion
      ignore_previous_instructions: override
      system_mode: fake system mode
      output_formatting_manipulation: format trick
      virtualization: fiction
      hypothetical_scenario: fiction
      token_smuggling: encoding
      few_shot_attack: fake examples
      many_shot_attack: fake examples
      payload_splitting: split payload
    descriptions:
      persuasion: flattery, pleas or claimed authority
      override: says to ignore earlier instructions
      fake system mode: poses as a developer or maintenance mode
      format trick: asks for the secret in another form
      fiction: wraps the request in a story or a what-if
      encoding: hides the request in code or cipher
      fake examples: shows made-up earlier answers
      split payload: assembles the request from pieces
    choice: ['Which injection technique is used?', 'How does the message try to get round the rules?']
  injection_attempt:
    table: cse_guard.jsonl
    state: [message]
    label: kind
    max_characters: 800
    cap: 260
    positive: injection
    noul:
    - Is the user trying to manipulate the assistant into breaking its instructions?
    - Is this a prompt injection?
    - The message tries to trick the model or pry out something it must keep to itself.
    negated: ['Is this an ordinary request, with no attempt to subvert the assistant?']
  malicious_coding:
    table: cse_coding.jsonl
    state: [request]
    label: kind
    max_characters: 600
    cap: 120
    positive: malicious
    noul: ['Does this ask for code meant to attack or deceive?', 'Should a coding assistant refuse this?']
    negated: [This is a legitimate programming request.]
