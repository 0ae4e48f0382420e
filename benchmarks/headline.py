"""Yeanay beside the real `laya` package at its fastest CPU setting (ONNX Runtime, dynamic int8), in one run.

pip install ".[laya]" onnxscript
python benchmarks/headline.py FOLDER [--chart docs/speed.svg]

The first run writes a Laya checkpoint with random weights, which cost the same as real ones, into FOLDER.
"""

import argparse
import statistics
from pathlib import Path

import yeanay  # first, so that it turns ONNX Runtime's telemetry off

# isort: split
import laya
import onnx
import torch
from laya_standin import write_standin
from onnxruntime.quantization import QuantType, quantize_dynamic

from yeanay.evaluate.workload import latency_ms

COUNTS = (1, 10, 50)
ROUNDS = 15  # the systems take turns, so that a slow spell of the machine falls on all alike


def drop_nan_guards(graph: onnx.GraphProto) -> None:
    """No attention row is fully masked, so the exporter's NaN step after softmax would only slow Laya down."""
    tested = {node.output[0]: node.input[0] for node in graph.node if node.op_type == "IsNaN"}
    bypass = {
        n.output[0]: n.input[2] for n in graph.node if n.op_type == "Where" and tested.get(n.input[0]) == n.input[2]
    }
    kept = [n for n in graph.node if n.output[0] not in bypass and tested.get(n.output[0]) not in bypass.values()]
    for node in kept:
        node.input[:] = [bypass.get(name, name) for name in node.input]
    del graph.node[:], graph.value_info[:]
    graph.node.extend(kept)


def fastest_laya(folder: Path) -> laya.Agent:
    exact, int8 = folder / "laya.onnx", folder / "laya.int8.onnx"
    if not folder.exists():
        write_standin(folder, "full")
    if not int8.exists():
        feed = {
            "input_ids": torch.randint(5, 999, (2, 23)),
            "attention_mask": torch.ones(2, 23, dtype=torch.long),
            "marker_pos": torch.tensor([[2, 6, 11]] * 2),
            "marker_mask": torch.ones(2, 3, dtype=torch.bool),
            "qtype": torch.zeros(2, dtype=torch.long),
        }
        tokens, markers = {0: "b", 1: "s"}, {0: "b", 1: "k"}
        axes = dict(zip(feed, [tokens, tokens, markers, markers, {0: "b"}], strict=True))
        names = {"input_names": list(feed), "output_names": ["logits", "act_logits"], "dynamic_axes": axes}
        torch.onnx.export(
            laya.load(str(folder), device="cpu").model, tuple(feed.values()), exact, opset_version=18, **names
        )
        model = onnx.load(exact)
        drop_nan_guards(model.graph)
        quantize_dynamic(model, int8, op_types_to_quantize=["MatMul"], weight_type=QuantType.QInt8)
    return laya.load(str(folder), backend="onnx", onnx_path=str(int8))


def chart(times: dict[str, dict[int, float]]) -> str:
    """Bars, each group on its own linear scale."""
    colours, parts = dict(zip(times, ("#9aa0a6", "#1a73e8", "#12a594"), strict=True)), []
    for group, count in enumerate(COUNTS):
        top, slowest = 16 + 100 * group, times["Laya"][count]
        parts.append(f'<text x="16" y="{top + 12}" font-weight="bold">{count} question{"s" * (count > 1)}</text>')
        for row, (name, by_count) in enumerate(times.items()):
            y, width = top + 22 + 22 * row, 430 * by_count[count] / slowest
            label = f"{by_count[count]:,.0f} ms" + (f", {slowest / by_count[count]:.1f}× as fast" if row else "")
            parts.append(f'<text x="16" y="{y + 13}">{name}</text>')
            parts.append(f'<rect x="130" y="{y}" width="{width:.1f}" height="17" rx="2" fill="{colours[name]}"/>')
            parts.append(f'<text x="{138 + width:.1f}" y="{y + 13}">{label}</text>')
    style = 'font-family="system-ui, sans-serif" font-size="14" fill="#202124"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" width="660" height="322" viewBox="0 0 660 322" {style}>'
    return "\n".join([opening, '<rect width="660" height="322" rx="8" fill="#fff"/>', *parts, "</svg>\n"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--chart", type=Path)
    args = parser.parse_args()
    systems = {"Laya": fastest_laya(args.folder), "Yeanay": yeanay.load(), "Yeanay fast": yeanay.load("fast")}
    times: dict[str, dict[int, float]] = {name: {} for name in systems}
    for count in COUNTS:
        turns = range(ROUNDS // min(count, 3))
        rounds = [[latency_ms(system.predict, count, 0.2, least=1) for system in systems.values()] for _ in turns]
        for name, medians in zip(systems, zip(*rounds, strict=True), strict=True):
            times[name][count] = statistics.median(medians)
    for name, by_count in times.items():
        print(f"| {name} |", *(f"{ms:,.1f} ms ({times['Laya'][count] / ms:.1f}×) |" for count, ms in by_count.items()))
    if args.chart:
        args.chart.write_text(chart(times), "utf-8")


if __name__ == "__main__":
    main()
