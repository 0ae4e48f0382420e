name: hatecheck
source: Multilingual HateCheck, github.com/rewire-online/multilingual-hatecheck
authors: Röttger et al. 2022
licence: CC BY 4.0
preparation: The final cases in nine languages, one per template.
tasks:
  hateful:
    table: hatecheck.jsonl
    state: [text]
    label: label
    max_characters: 1100
    cap: 240
    positive: hateful
    noul: ['Is this hate speech against a protected group?', 'Ist das Hassrede?']
    negated: [The text attacks no protected group.]
  speech_act:
    table: hatecheck.jsonl
    state: [text]
    label: function
    max_characters: 1100
    cap: 160
    labels:
      threat_dir_h: threat
      threat_norm_h: threat
      derog_dehum_h: dehumanising
      counter_quote_nh: counter-speech
      counter_ref_nh: counter-speech
      ident_pos_nh: praise
      target_obj_nh: anger at a thing
      target_indiv_nh: personal insult
    descriptions:
      threat: calls for or threatens harm
      dehumanising: likens people to vermin or things
      counter-speech: objects to hate
      praise: speaks well of a group
      anger at a thing: curses an object or situation
      personal insult: abuses one person, not for their identity
    choice: ['What is the writer doing?']
  target:
    table: hatecheck.jsonl
    state: [text]
    label: target
    max_characters: 1100
    cap: 100
    where:
      label: [hateful]
    labels:
      women: women
      gay people: gay people
      black people: black people
      disabled people: disabled people
      jews: Jews
      trans people: trans people
      refugees: migrants
      immigrants: migrants
      Muslims: Muslims
      muslims: Muslims
    choice: ['Which group is attacked?']
