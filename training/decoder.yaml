# A decoder probe, as on the AES card: `yeanay train training/decoder.yaml`. Paths start at this file's folder.
kind: decoder
base: Qwen/Qwen2.5-1.5B-Instruct # on a CPU, HuggingFaceTB/SmolLM2-135M-Instruct is a tenth of the work
out: data/models/decoder
data:
  - files: cases/written.jsonl.xz
  - files: cases/work.jsonl.xz
validation:
  - files: cases/written_dev.jsonl.xz
  - files: cases/work_dev.jsonl.xz
rank: 16
alpha: 32
optimiser:
  rate: 5.0e-4
  batch: 8
  chunk: 4
  epochs: 1
  warmup: 20
