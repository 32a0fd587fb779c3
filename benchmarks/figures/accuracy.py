"""The tables of single runs, on the pages of results, training, evaluation and files."""

from benchmarks.figures.style import cpu, estimated, link, score, source, table, with_interval
from benchmarks.results import read_result


def main_job() -> str:
    result = read_result("main-job")
    test, int8 = result["test"], result["int8"]
    row = [test["n"], with_interval("auc", test), with_interval("f1", test), score("f1", test["floor"]["f1"])]
    row += [f"{result['seconds']:.0f} s", f"{result['peak_mb']:,} MB"]
    header = ["Test rows", "AUC", "F1", "Floor F1", "Time", "Peak memory"]
    return (
        f"    {result['command']}\n\n{table(header, [row])}\n\n"
        f"On {result['threads']} cores of an {cpu(result)}. On dev, int8 moves a score by "
        f"{int8['drift']:.4f} on average, and flips {int8['flipped']:.1%} of the labels."
    )


def best_preset() -> str:
    result = read_result("best-semeval18")
    return (
        f"Run again as {link('best-semeval18', '`--preset best-semeval18`')} on {result['threads']} cores, "
        f"and scored through int8, the first recipe has F1 {with_interval('f1', result['test'])}."
    )


def start_from() -> str:
    result = read_result("start-from")
    names = {"start_from": "`--start-from built-in`", "public_weights": "The same encoder's public weights"}
    rows = [
        [
            names[name],
            f"{system['runs'][0]['learning_rate']:g}",
            score("auc", system["auc"]),
            ", ".join(score("auc", run["auc"]) for run in system["runs"]),
        ]
        for name, system in result["systems"].items()
    ]
    rows.append(["The built-in detector, with no labels", "", score("auc", result["untrained_auc"]), ""])
    return (
        f"{table(['Start', 'Learning rate', 'Mean AUC', 'By seed'], rows)}\n\n"
        f"With {result['labels']} labels, on `{result['test']}`. {source(result)}"
    )


def learning_curve() -> str:
    result, rows = read_result("learning-curve/curve"), []
    gains = [name for name in result["points"][0]["auc"] if " - " in name]
    for point in result["points"]:
        auc = point["auc"]
        row = [point["pair"], f"{point['labels']:,}", score("auc", auc["single"][0])]
        rows.append([*row, *(estimated(auc[name], "+") for name in gains)])
    header = [" against ".join(f"`{method}`" for method in name.split(" - ")) for name in gains]
    return f"{table(['Pair', 'Labels', '`single`', *header], rows)}\n\n{source(result)}"


def gradient_changes() -> str:
    result = read_result("look-ahead")
    by_step = result["changes"]
    rows = [
        [way.capitalize(), *(f"{changes[way]:.2g}" for changes in by_step.values())]
        for way in next(iter(by_step.values()))
    ]
    header = ["Change in the gradient", *(f"Step {step}" for step in by_step)]
    return f"{table(header, rows)}\n\n{source(result)}"


def int8() -> str:
    rows = []
    for encoder in ("roberta-large", "xlm-roberta-large", "ModernBERT-base"):
        result = read_result(f"int8/{encoder}")
        made, test = result["on_dev"], result["on_test"]
        rows.append(
            [
                link(f"int8/{encoder}", encoder),
                f"{made['int8_products']} of {made['products']}",
                f"`{result['corpus']}`, {test['rows']} rows",
                f"{test['drift']:.3f}",
                f"{test['flipped']:.1%}",
            ]
        )
    header = ["Encoder", "Products in int8", "Test set", "Mean change in a score", "Labels changed"]
    return f"{table(header, rows)}\n\nFrom `python -m benchmarks.int8`, with one seed."


def explanations() -> str:
    result = read_result("explanations")
    low, high = result["intervals"]["ratio"]
    row = [result["tweets"], *(f"{result[f'fall_without_{each}']:.3f}" for each in ("highest", "random"))]
    header = ["Tweets", "Fall without the highest three", "Without three at random", "Ratio"]
    ratio = f"{result['ratio']:.1f} [{low:.1f}, {high:.1f}]"
    return f"{table(header, [[*row, ratio]])}\n\n{source(result)}"


def audit() -> str:
    result = read_result("audit")
    shuffled, speed = result["shuffled"], result["speed"]
    alarms = shuffled["with_a_leak_or_skew"]
    rows = [
        [
            f"An invented word in {each['share']:.0%} of SemEval's sarcastic rows",
            "found" if each["found"] else "missed",
        ]
        for each in result["planted"]
    ]
    shuffles = f"{sum(alarms.values())} of {shuffled['seeds'] * len(alarms)} report a leak or a skew"
    rows.append([f"Shuffled labels, in {len(alarms)} corpora", shuffles])
    rows.append([f"The whole command on {speed['rows']:,} tweets", f"{speed['seconds']} s"])
    return f"{table(['Check', 'Outcome'], rows)}\n\n{source(result)}"


_MAKERS = (main_job, best_preset, start_from, learning_curve, gradient_changes, int8, explanations, audit)
TABLES = {make.__name__: make for make in _MAKERS}
