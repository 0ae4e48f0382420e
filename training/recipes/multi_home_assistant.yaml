name: home_assistant
source: Home Assistant intents (test sentences), github.com/OHF-Voice/intents
authors: Open Home Foundation and contributors
licence: CC BY 4.0
preparation: One row per test sentence, with its language and intent.
tasks:
  intent_german:
    table: home_assistant.jsonl
    state: [utterance]
    label: intent
    max_characters: 1100
    cap: 520
    where:
      language: [de]
    options: 22
    described: 0.4
    labels: &id001
      TurnOn: turn_on
      TurnOff: turn_off
      LightSet: light_set
      GetState: device_state
      ClimateGetTemperature: temperature_query
      ClimateSetTemperature: temperature_set
      GetWeather: weather_query
      GetCurrentTime: time_query
      GetCurrentDate: date_query
      StartTimer: timer_start
      CancelTimer: timer_cancel
      CancelAllTimers: timer_cancel
      IncreaseTimer: timer_extend
      DecreaseTimer: timer_shorten
      PauseTimer: timer_pause
      TimerStatus: timer_query
      MediaNext: media_next
      MediaPrevious: media_previous
      MediaPause: media_pause
      MediaSearchAndPlay: media_play
      SetVolume: volume_change
      SetVolumeRelative: volume_change
      MediaPlayerMute: volume_mute
      VacuumStart: vacuum_start
      VacuumCleanArea: vacuum_start
      VacuumReturnToBase: vacuum_dock
      ListAddItem: list_add
      ShoppingListAddItem: list_add
      ListCompleteItem: list_remove
      ShoppingListCompleteItem: list_remove
      ListRemoveItem: list_remove
      FanSetSpeed: fan_speed
      Broadcast: announce
      Nevermind: never_mind
    descriptions: &id002
      turn_on: switch on, open or activate something
      turn_off: switch off or close something
      light_set: change brightness or colour
      device_state: ask about a device
      temperature_query: ask how warm it is indoors
      temperature_set: set the thermostat
      weather_query: ask about the weather
      time_query: ask the time
      date_query: ask the date
      timer_start: start a timer
      timer_cancel: stop a timer
      timer_extend: add time to a timer
      timer_shorten: take time off a timer
      timer_pause: hold a timer
      timer_query: ask how long is left
      media_next: skip ahead
      media_previous: go back a track
      media_pause: pause playback
      media_play: play something by name
      volume_change: make it louder or quieter
      volume_mute: silence the sound
      vacuum_start: start cleaning
      vacuum_dock: send the vacuum home
      list_add: put an item on a list
      list_remove: tick off or remove an item
      fan_speed: set a fan
      announce: broadcast a message
      never_mind: drop the request
    choice: ['What does the user want?', 'Which intent is this?', 'Was möchte der Nutzer?']
    noul: ['The user wants to {description}.']
    questions: 2
  intent:
    table: home_assistant.jsonl
    state: [utterance]
    label: intent
    max_characters: 1100
    cap: 700
    where:
      language:
      - ar
      - cs
      - da
      - el
      - es
      - fi
      - fr
      - hu
      - it
      - ja
      - ko
      - nl
      - pl
      - pt-BR
      - ro
      - ru
      - sv
      - tr
      - zh-CN
    options: 22
    described: 0.4
    labels: *id001
    descriptions: *id002
    choice: ['What does the user want?', 'Which intent is this?']
    noul: ['The user wants to {description}.']
    questions: 2
