"""The tables of docs/reference/speed.md."""

from benchmarks.figures.style import source, table
from benchmarks.results import read_result

_PEERS = {
    "onnx_int8_batch_8": "ONNX Runtime dynamic int8, sorted batches of 8",
    "onnx_int8_batch_32": "ONNX Runtime dynamic int8, sorted batches of 32",
    "openvino_batch_8": "OpenVINO in its default precision, sorted batches of 8",
    "openvino_batch_32": "OpenVINO in its default precision, sorted batches of 32",
    "openvino_int8_batch_8": "OpenVINO int8 by NNCF, sorted batches of 8",
    "openvino_int8_batch_32": "OpenVINO int8 by NNCF, sorted batches of 32",
    "pipeline": "transformers pipeline, fp32, batches of 32",
    "pipeline_sorted_native_precision": "transformers pipeline, sorted, in the CPU's fastest precision",
}
_REQUESTS = {"32_texts": "32 texts, 64 clients", "single_text": "one text, 64 clients"}
_OTHER_REQUESTS = {"single_text_one_client": "one text, one client", "healthz": "`/healthz`, under that load"}


def loant() -> str:
    result = read_result("speed/loant")
    speeds = result["texts_a_second"]
    rows = [
        [f"Deadpan, {name}", speeds[name], f"**{ratio}×**", f"{result['limit'][name]['share']:.0%}"]
        for name, ratio in result["ratio"].items()
    ]
    rows.append(["the authors' settings", speeds["authors"], "", ""])
    return f"{table(['LOANT', 'Texts a second', 'Ratio', 'Share of the limit'], rows)}\n\n{source(result)}"


def single() -> str:
    result = read_result("speed/single")
    speeds, header = result["texts_a_second"], [f"`single`, {result['precision']}", "Texts a second", "Ratio"]
    rows = [
        ["Deadpan", speeds["deadpan"], f"**{result['ratio']}×**", f"{result['limit']['share']:.0%}"],
        ["transformers `Trainer`, grouped by length", speeds["trainer"], "", ""],
    ]
    return f"{table([*header, 'Share of the limit'], rows)}\n\n{source(result)}"


def look_ahead() -> str:
    result = read_result("speed/look-ahead")
    rows = []
    for method, seconds in result["step_seconds"].items():
        ratios = [f"{each}×" for each in result["against_ant"].get(method, {}).values()] or ["", ""]
        rows.append([f"`{method}`", f"{seconds:.2f} s", f"{result['peak_mb'][method]:,} MB", *ratios])
    header = ["Method", "A step", "Peak memory", "Time against `ant`", "Memory against `ant`"]
    return f"{table(header, rows)}\n\n{source(result)}"


def paper_batch() -> str:
    result = read_result("speed/paper-batch")
    rows = [[f"`--set {way}`", f"{peak:,} MB"] for way, peak in result["peak_mb"].items()]
    header = [f"128 pairs a step, {result['precision']}", "Peak memory"]
    return f"{table(header, rows)}\n\n{source(result)}"


def frozen() -> str:
    result = read_result("speed/frozen")
    rows = [
        [
            *(title, f"{run['training_seconds']:.0f} s", f"{run['seconds']:.0f} s"),
            *(f"{run['peak_mb']:,} MB", f"{run['dev']['auc']:.3f}"),
        ]
        for title, run in {"all layers": result["full"], "eight frozen": result["frozen"]}.items()
    ]
    gains = [f"**{result['ratio']}×**", f"{result['ratio_of_whole_commands']}×"]
    rows.append(["gain", *gains, "", f"{-result['dev_auc_lost']:+.3f}"])
    return f"{table(['', 'Training', 'Whole command', 'Peak memory', 'Dev AUC'], rows)}\n\n{source(result)}"


def prediction() -> str:
    result = read_result("speed/prediction")
    ratios = {name: f"**{ratio}×**" for name, ratio in result["ratio"].items()}
    rows = [
        [
            title,
            f"{result['texts_a_second'][name]:.0f}",
            ratios.get(name, ""),
            result["change_with_batch"].get(name, ""),
        ]
        for name, title in ({"deadpan": "Deadpan"} | _PEERS).items()
    ]
    header = ["RoBERTa-base", "Texts a second", "Deadpan against it", "Change with the batch"]
    share = f"Deadpan reaches {result['limit']['share']:.0%} of the int8 limit."
    return f"{table(header, rows)}\n\n{share} {source(result)}"


def large() -> str:
    result = read_result("speed/large")
    titles = {"trainer": "transformers `Trainer`", "deadpan": "Deadpan"}
    rows = [[titles.get(way, f"Deadpan, `{way}`"), f"{peak:,} MB"] for way, peak in result["peak_mb"].items()]
    return f"{table(['RoBERTa-large, 32 texts a step', 'Peak memory'], rows)}\n\n{source(result)}"


def endurance() -> str:
    result = read_result("speed/endurance")
    statuses = ", ".join(f"{count:,} with status {status}" for status, count in result["statuses"].items())
    memory = result["server_mb_each_minute"]
    return (
        f"In {len(memory)} minutes of single texts that never repeat, it answered {statuses}.\n"
        f"Its memory after each minute was {', '.join(map(str, memory))} MB.\n{source(result)}"
    )


def built_in() -> str:
    result = read_result("speed/built-in")
    speeds, first, file = result["texts_a_second"], result["first_answer_seconds"], result["marking_a_file"]
    rows = [
        ["Texts a second", *(f"{each:,.0f}" for each in speeds.values()), f"**{result['ratio']}×**"],
        ["First answer", *(f"{each} s" for each in first.values()), f"**{result['first_answer_share']}×**"],
    ]
    return (
        f"{table(['', 'Built-in detector', 'RoBERTa-base pipeline', 'Ratio'], rows)}\n\n"
        f"Marking a file of {file['rows']:,} tweets peaks at {file['peak_mb']} MB.\n{source(result)}"
    )


def scale() -> str:
    result = read_result("speed/scale")
    rows = [
        [
            *(title, " and ".join(f"{each:,}" for each in part["rows"]), f"{part['time_ratio']}×"),
            f"{part['memory_ratio']}×" if "memory_ratio" in part else "",
        ]
        for title, part in {
            "`predict`": result["predict"],
            "set-up of `train`": result["training_set_up"],
        }.items()
    ]
    return f"{table(['Work', 'Rows', 'Time', 'Peak memory'], rows)}\n\n{source(result)}"


def serving() -> str:
    result = read_result("speed/serving")
    rows = []
    for name, title in (_REQUESTS | _OTHER_REQUESTS).items():
        rate = ["", ""]
        if name in _REQUESTS:
            rate = [f"{result['texts_a_second'][name]:,.0f}", f"**{result['ratio'][name]:.0%}**"]
        rows.append([title, *rate, *(f"{each:,} ms" for each in result["latency_ms"][name].values())])
    memory = result["server_mb"]
    return (
        f"{table(['Request', 'Texts a second', 'Of the library', 'Median', '99th percentile'], rows)}\n\n"
        f"The server holds {memory['warm']} MB once warm, and {memory['end']} MB at the end. "
        f"Its scores differ from the library's by at most {result['largest_gap_from_library']:.1g}.\n"
        f"{source(result)}"
    )


TABLES = {
    f"speed/{make.__name__}": make
    for make in (
        loant,
        single,
        look_ahead,
        paper_batch,
        large,
        frozen,
        prediction,
        built_in,
        scale,
        serving,
        endurance,
    )
}
