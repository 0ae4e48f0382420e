name: tram
source: TRAM, github.com/center-for-threat-informed-defense/tram
authors: MITRE Center for Threat-Informed Defense 2023
licence: Apache-2.0
preparation: single_label.json, sentences of 50 characters or more.
tasks:
  technique:
    table: tram.jsonl
    state: [text]
    label: label
    max_characters: 400
    cap: 240
    labels:
      T1027: obfuscation
      T1059.003: command shell
      T1055: process injection
      T1105: tool download
      T1078: valid accounts
      T1090: proxy
      T1082: system discovery
      T1003.001: credential dumping
      T1053.005: scheduled task
      T1112: registry change
      T1562.001: disabling defences
      T1021.001: remote desktop
      T1070.004: file deletion
      T1566.001: phishing attachment
      T1041: exfiltration
      T1574.002: DLL side-loading
      T1056.001: keylogging
      T1110: brute force
    descriptions:
      obfuscation: hiding content by encoding or packing
      command shell: running commands through cmd
      process injection: running code inside another process
      tool download: fetching further files to the victim
      valid accounts: using stolen logins
      proxy: relaying traffic
      system discovery: gathering details of the host
      credential dumping: reading secrets from memory
      scheduled task: timed execution
      registry change: editing the registry
      disabling defences: turning off security tools
      remote desktop: moving by RDP
      file deletion: removing traces
      phishing attachment: a malicious file sent by e-mail
      exfiltration: sending stolen data out
      DLL side-loading: a trusted program loads a planted library
      keylogging: recording keystrokes
      brute force: guessing passwords
    choice: ['Which attack technique does the report describe?', Tag this line of a threat report.]
    noul: ['Does the attacker rely on {label}?', 'The sentence describes {description}.']
    questions: 2
