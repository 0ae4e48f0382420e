# Continue `multilingual`. First fill training/data/: public/ and heldout/ by the recipes (docs/data.md), suites/ with
# every evaluation suite, and rules.jsonl.xz by `python training/generate_rules.py training/data/rules.jsonl.xz`.
out: data/models/multilingual
start: multilingual
data:
  - {files: data/public, per_task: 150}
  - {files: data/rules.jsonl.xz, weight: 0.25}
  - {files: cases/scenarios.jsonl.xz}
  - {files: cases/work.jsonl.xz}
  - {files: cases/native.jsonl.xz}
  - {files: cases/written.jsonl.xz, weight: 0.1}
  - {files: cases/multi.jsonl.xz, weight: 0.5}
validation:
  - {files: data/heldout, per_task: 60}
  - {files: cases/scenarios_dev.jsonl.xz}
  - {files: cases/work_dev.jsonl.xz}
  - {files: cases/native_dev.jsonl.xz}
  - {files: cases/written_dev.jsonl.xz}
  - {files: cases/multi_dev.jsonl.xz}
exclude: [data/suites]
shrink: 0.9
frozen_layers: 4
precision: int8
compile: true
optimiser: {rate: 2.0e-4, batch: 48, warmup: 10}
