#!/usr/bin/env bash
# Triage a ticket export: measure, teach, measure again, then answer for every row. Usage: triage_export.sh WORK_FOLDER
set -euo pipefail
data="$(cd "$(dirname "$0")" && pwd)/tickets"
mkdir -p "$1" && cd "$1"

yeanay eval "$data/checked.csv" --questions "$data/questions.yaml" --text body
yeanay learn "$data/taught.csv" --questions "$data/questions.yaml" --text body --profile desk
yeanay eval "$data/checked.csv" --questions "$data/questions.yaml" --text body --profile desk
yeanay run "$data/export.csv" --questions "$data/questions.yaml" --text body --profile desk --out triaged.csv
cat triaged.csv
