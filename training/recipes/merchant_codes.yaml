name: merchant_codes
source: Merchant category codes, github.com/greggles/mcc-codes
authors: Greg Knaddison and contributors
licence: Unlicense
preparation: One row per code; `spend` is the band that the code lies in.
tasks:
  expense_category:
    table: merchant_codes.jsonl
    state: [merchant]
    label: spend
    max_characters: 1100
    cap: 110
    choice: ['Which expense category does a card payment to this merchant go in?']
