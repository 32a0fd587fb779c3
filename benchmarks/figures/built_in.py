"""The tables of the built-in detector's card, and the README's."""

from benchmarks.figures.style import score, source, table, with_interval
from benchmarks.results import read_result
from deadpan.studies import sections

# A corpus that was never trained on has another base rate, so its headline needs no threshold.
_TESTS = {
    "semeval18:test": ("SemEval-18, never trained on", "auc"),
    "idat:test": ("IDAT, never trained on", "auc"),
    "isarcasmeval:test": ("iSarcasmEval English", "f1"),
    "isarcasmeval-ar:test": ("iSarcasmEval Arabic", "f1"),
    "arsarcasm-v2:test": ("ArSarcasm-v2", "f1"),
}


def headline() -> str:
    tests = read_result("built-in")["tests"]
    rows = [
        [
            title,
            sections.TITLES[metric],
            *(score(metric, tests[name][each][metric]) for each in ("built_in", "tf_idf")),
        ]
        for name, (title, metric) in _TESTS.items()
    ]
    return table(["Test set", "Metric", "Built-in", "TF-IDF"], rows)


def scores() -> str:
    result, rows = read_result("built-in"), []
    for name, (title, _) in _TESTS.items():
        test = result["tests"][name]
        for metric in ("auc", "f1"):
            lead = [title, f"{test['built_in']['n']:,}"] if metric == "auc" else ["", ""]
            rivals = [
                with_interval(metric, test[each])
                for each in ("built_in", "tf_idf", "teacher")
                if each in test
            ]
            rows.append(
                [*lead, sections.TITLES[metric], score(metric, test["built_in"]["floor"][metric]), *rivals]
            )
    header = ["Test set", "Rows", "Metric", "Floor", "Built-in", "TF-IDF", "Base-size teacher"]
    return f"{table(header, rows)}\n\n{source(result)}"


def calibration() -> str:
    result, rows = read_result("built-in"), []
    for name, (title, _) in _TESTS.items():
        test = result["tests"][name]
        shares = [*test["calibration"].values(), test["built_in"]["precision"], test["built_in"]["recall"]]
        rows.append([title, *(f"{share:.0%}" for share in shares)])
    dev = result["dev"]
    # Both sides of "precision × rows marked = recall × rows sarcastic", and accuracy, fix the base rate.
    base_rate = (1 - dev["accuracy"]) / (1 - 2 * dev["recall"] + dev["recall"] / dev["precision"])
    return (
        f"Scores assume that **{base_rate:.0%}** of texts are sarcastic, as in the {dev['n']:,} dev rows. "
        f"A text is labelled sarcastic from a score of **{result['threshold']:.2f}**.\n\n"
        + table(["Test set", "Sarcastic", "Mean score", "Calibration error", "Precision", "Recall"], rows)
    )


def dialects() -> str:
    rows = [
        [
            name,
            f"{each['n']:,}",
            f"{each['floor']['precision']:.0%}",
            with_interval("auc", each),
            with_interval("f1", each),
        ]
        for name, each in read_result("built-in")["arsarcasm_by_dialect"].items()
    ]
    return table(["Dialect", "Rows", "Sarcastic", "AUC", "F1"], rows)


def behaviour() -> str:
    passed = read_result("built-in")["behaviour"]
    rows = [
        [test.capitalize(), *(f"{each[test]:.0%}" for each in passed.values())] for test in passed["English"]
    ]
    return table(["Test", *passed], rows)


TABLES = {f"built-in/{make.__name__}": make for make in (headline, scores, calibration, dialects, behaviour)}
