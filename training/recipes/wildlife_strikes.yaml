name: wildlife_strikes
source: FAA Wildlife Strike Database (sample in github.com/vega/vega-datasets)
authors: US Federal Aviation Administration
licence: public domain
preparation: 'The records, with labels worked out from their fields: `on_ground`, `season`, `cost_band` and `fast` (over
  150 knots).'
tasks:
  on_ground:
    table: wildlife_strikes.jsonl
    state:
    - Airport Name
    - Flight Date
    - Phase of flight
    - Wildlife Species
    - Time of day
    - Cost Total $
    - Speed IAS in knots
    label: on_ground
    max_characters: 1100
    cap: 60
    positive: '1'
    noul: ['Were the wheels on the ground at the time?']
    negated: ['Was the aircraft airborne?']
  season:
    table: wildlife_strikes.jsonl
    state:
    - Airport Name
    - Flight Date
    - Phase of flight
    - Wildlife Species
    - Time of day
    - Cost Total $
    - Speed IAS in knots
    label: season
    max_characters: 1100
    cap: 80
    choice: ['In which season did it happen? Winter is December to February.']
  cost_band:
    table: wildlife_strikes.jsonl
    state:
    - Airport Name
    - Flight Date
    - Phase of flight
    - Wildlife Species
    - Time of day
    - Cost Total $
    - Speed IAS in knots
    label: cost_band
    max_characters: 1100
    cap: 100
    range: [0, 3]
    score:
    - ask: How costly was the strike?
      levels: [no cost, 'under $10,000', '$10,000 to $99,999', '$100,000 or more']
  speed_limit:
    table: wildlife_strikes.jsonl
    state:
    - Airport Name
    - Flight Date
    - Phase of flight
    - Wildlife Species
    - Time of day
    - Cost Total $
    - Speed IAS in knots
    label: fast
    max_characters: 1100
    cap: 70
    positive: '1'
    noul: ['Was the aircraft faster than 150 knots?']
    negated: [The speed was 150 knots or less.]
