# Continue `default@1`. First fill training/data/: public/ and heldout/ by the recipes (docs/data.md), base/ with
# the base corpus (SOURCES.md), suites/ with every evaluation suite, and rules.jsonl.xz by
# `python training/generate_rules.py training/data/rules.jsonl.xz --cases 3400`.
out: data/models/default
start: default@1
data:
  - {files: cases/work.jsonl.xz}
  - {files: data/rules.jsonl.xz}
  # The rest is replayed, so that it is not forgotten.
  - {files: cases/scenarios.jsonl.xz, weight: 0.3}
  - {files: cases/written.jsonl.xz, weight: 0.07}
  - {files: data/public, per_task: 18}
  - {files: data/base/classic, per_task: 20}
  - {files: data/base/instructions, per_task: 4}
  - {files: data/base/workflow, per_task: 40}
  - {files: data/base/guards, per_task: 80}
validation:
  - {files: data/heldout}
  - {files: cases/scenarios_dev.jsonl.xz}
  - {files: cases/work_dev.jsonl.xz}
  - {files: cases/written_dev.jsonl.xz, per_task: 4}
exclude: [data/suites]
precision: int8
compile: true
optimiser: {rate: 2.0e-4, batch: 48, chunk: 16, together: 4, epochs: 2, minutes: 86, warmup: 20}
