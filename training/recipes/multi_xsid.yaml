name: xsid
source: xSID 0.6, github.com/mainlp/xsid
authors: van der Goot et al. 2021
licence: CC BY-SA 4.0
preparation: The test and validation utterances that were translated from SNIPS, with their language and intent.
tasks:
  intent_german:
    table: xsid.jsonl
    state: [utterance]
    label: intent
    max_characters: 1100
    cap: 240
    where:
      language: [de]
    labels: &id001
      BookRestaurant: book_restaurant
      PlayMusic: play_music
      SearchScreeningEvent: cinema_times
      AddToPlaylist: add_to_playlist
      SearchCreativeWork: find_title
      RateBook: rate_book
    descriptions: &id002
      book_restaurant: reserve a table
      play_music: listen to something now
      cinema_times: find a screening
      add_to_playlist: save music to a list
      find_title: look up a book, show or game
      rate_book: give a rating
    choice: ['Which skill should handle this?', 'Welche Absicht steckt dahinter?']
    noul: ['Does the speaker want to {description}?']
    questions: 2
  intent:
    table: xsid.jsonl
    state: [utterance]
    label: intent
    max_characters: 1100
    cap: 200
    where:
      language: [it, nl, da, tr, zh, ja, ar, id]
    labels: *id001
    descriptions: *id002
    choice: ['Which skill should handle this?']
    noul: ['Does the speaker want to {description}?']
    questions: 2
