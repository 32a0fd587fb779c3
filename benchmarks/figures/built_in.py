"""The tables of the built-in detector's card, and the README's."""

from statistics import fmean

from benchmarks.figures.style import Result, estimated, score, source, table, with_interval
from benchmarks.results import RESULTS, read_result

_TESTS = {
    "semeval18": "SemEval-18, tweets",
    "isarcasmeval": "iSarcasmEval English, tweets",
    "figlang-twitter": "FigLang Twitter, replies",
    "figlang-reddit": "FigLang Reddit, replies",
    "csc": "CSC, replies in told situations",
    "idat": "IDAT, Arabic tweets",
    "isarcasmeval-ar": "iSarcasmEval Arabic, tweets",
    "arsarcasm-v2": "ArSarcasm-v2, tweets",
}
_ORDINARY = {"goemotions": "GoEmotions, Reddit comments", "tweeteval-sentiment": "TweetEval, tweets"}
_RIVALS = ("built_in", "tf_idf")


def headline() -> str:
    result = read_result("built-in")
    rows = [
        [title, "AUC", *(score("auc", result["tests"][name][each]["auc"]) for each in _RIVALS)]
        for name, title in _TESTS.items()
    ]
    rows += [
        [title, "ordinary posts flagged", *(f"{result['ordinary'][name][each]:.0%}" for each in _RIVALS)]
        for name, title in _ORDINARY.items()
    ]
    return table(["Test set", "Measure", "Built-in", "Tuned TF-IDF"], rows)


def scores() -> str:
    result = read_result("built-in")
    rows = [
        [
            *(title, f"{(test := result['tests'][name])['n']:,}"),
            *(with_interval(metric, test[each]) for metric in ("auc", "f1") for each in _RIVALS),
        ]
        for name, title in _TESTS.items()
    ]
    header = ["Test set", "Rows", "AUC", "AUC of TF-IDF", "F1", "F1 of TF-IDF"]
    return f"{table(header, rows)}\n\n{source(result)}"


def alarms() -> str:
    result, rows = read_result("built-in"), []

    def shares(tests: list[Result]) -> list[str]:
        names = [(rival, metric) for rival in _RIVALS for metric in ("false_alarms", "recall")]
        found = [fmean(test[rival][metric] for test in tests) for rival, metric in names]
        return [f"{share:.0%}" for share in [*found, fmean(test["calibration_error"] for test in tests)]]

    for language in "english", "arabic":
        own = {name: test for name, test in result["tests"].items() if test["language"] == language}
        rows += [[_TESTS[name], *shares([test])] for name, test in own.items()]
        rows.append([f"**Mean, {language.title()}**", *shares([*own.values()])])
    for name, title in _ORDINARY.items():
        ours, theirs = (f"{result['ordinary'][name][each]:.0%}" for each in _RIVALS)
        rows.append([f"{title}, presumed literal", ours, "", theirs, "", ""])
    header = [
        "Test set",
        "False alarms",
        "Found",
        "TF-IDF's false alarms",
        "TF-IDF found",
        "Calibration error",
    ]
    lead = f"A text is labelled sarcastic from a score of **{result['threshold']:.2f}**."
    return f"{lead}\n\n{table(header, rows)}"


def dialects() -> str:
    rows = [
        [name, f"{each['n']:,}", with_interval("auc", each), with_interval("f1", each)]
        for name, each in read_result("built-in")["arsarcasm_by_dialect"].items()
    ]
    return table(["Dialect", "Rows", "AUC", "F1"], rows)


def behaviour() -> str:
    passed = read_result("built-in")["behaviour"]
    rows = [
        [test.capitalize(), *(f"{each[test]:.0%}" for each in passed.values())] for test in passed["English"]
    ]
    return table(["Test", *passed], rows)


def long_texts() -> str:
    rows = [
        [language, each["words"], f"{each['false_alarms']:.0%}", f"{each['recall']:.0%}"]
        for language, lengths in read_result("built-in")["long_texts"].items()
        for each in lengths.values()
    ]
    return table(["Language", "Words", "Flagged as it is", "Flagged with the sarcastic sentence"], rows)


def agreement() -> str:
    result = read_result("model-labels")
    rows = [
        [
            f"`{corpus}`",
            f"{each['n']:,}",
            with_interval("auc", each),
            *(f"{each[name]:.0%}" for name in ("found", "false_alarms")),
        ]
        for corpus, each in result["agreement"].items()
    ]
    header = ["Corpus", "Rows graded", "AUC", "Sarcastic rows found", "Literal rows called sarcastic"]
    return f"{table(header, rows)}\n\nFrom `{result['command']}`."


def left_out() -> str:
    result, rows = read_result("left-out"), []
    for corpus, systems in result["corpora"].items():
        for name, system in systems.items():
            gap = "" if name == "built-in" else estimated(system["against_built_in"]["auc"], "+")
            rows.append([f"`{corpus}`", name, *(f"{each[0]:.3f}" for each in system["own"].values()), gap])
    return (
        f"{table(['Corpus', 'Model', 'AUC', 'Recall', 'AUC against the built-in'], rows)}\n\n{source(result)}"
    )


def yardstick() -> str:
    parts = []
    for language in sorted((path.stem for path in RESULTS.glob("yardstick/*.json")), reverse=True):
        result, rows = read_result(f"yardstick/{language}"), []
        for name, system in result["systems"].items():
            gaps = [estimated(each, "+") for each in (system["against_pooled"] or {}).values()] or ["", ""]
            rows.append([name, *(f"{each[0]:.3f}" for each in system["mean"].values()), *gaps])
        header = [language.title(), "AUC", "Recall", "AUC against pooled", "Recall against pooled"]
        parts.append(f"{table(header, rows)}\n\n{source(result)}")
    return "\n\n".join(parts)


def students() -> str:
    result, rows = read_result("students"), []
    for name, trial in result["trials"].items():
        rows.append(row := [f"`{name}`", f"{trial['dev']['auc']:.3f}"])
        for each in trial["left_out"], trial["written"]:
            gap = "" if name == "plain" else estimated(each["against_plain"]["auc"], "+")
            row += [f"{each['own']['auc'][0]:.3f}", gap]
    header = ["Trial", "Dev", "Left out", "Against plain", "Invented", "Against plain"]
    return f"{table(header, rows)}\n\n{source(result)}"


_MAKERS = (
    headline,
    scores,
    alarms,
    dialects,
    behaviour,
    long_texts,
    agreement,
    left_out,
    yardstick,
    students,
)
TABLES = {f"built-in/{make.__name__}": make for make in _MAKERS}
