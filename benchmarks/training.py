"""Training speed and memory, with BERT-base on LOANT's own SemEval-18 and Ghosh files."""

import json
from collections.abc import Callable
from contextlib import ExitStack
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any

import torch
import transformers
from torch import nn
from torch.nn.functional import cross_entropy

from benchmarks.process import run_python
from benchmarks.steps import BERT, SOURCE, TARGET, deadpan_run
from benchmarks.timing import forward_flops, in_turn, matmul_limit, rates
from deadpan.data.tasks import Split, TrainingData
from deadpan.training.hardware import DTYPES, fastest_precision
from deadpan.training.network import Classifier, SharedPrivateHead
from deadpan.training.resolve import training_request, training_settings
from deadpan.training.run import read_data

PAIRS = 16  # the authors' 128 pairs, padded in fp32, would need over 20 GB
NATIVE = fastest_precision(torch.device("cpu"))
LARGE = "FacebookAI/roberta-large"


def _share_of_limit(texts_a_second: float, tokens: float, precision: str) -> dict[str, float]:
    limit = matmul_limit(DTYPES[precision])
    needed = 3 * forward_flops(tokens) * texts_a_second / 1e9
    return {"matmul_gflops": limit, "share": round(needed / limit, 2)}


def _authors_loant(data: TrainingData) -> Callable[[int], None]:
    """LOANT in plain transformers with the authors' settings: fp32, and every text padded to 100 tokens."""
    tokenizer, encoder = (
        transformers.AutoTokenizer.from_pretrained(BERT),
        transformers.AutoModel.from_pretrained(BERT),
    )
    shared, discriminator = nn.Linear(768, 768), Classifier(768, 768, 2, 0.1)
    heads = [SharedPrivateHead(768, 2, 0.1) for _ in data.tasks]
    optimiser = torch.optim.AdamW(
        nn.ModuleList([encoder, shared, discriminator, *heads]).train().parameters(), 4e-5, fused=True
    )

    def step(number: int) -> None:
        rows = slice(number * PAIRS, (number + 1) * PAIRS)
        texts = [text for task in data.tasks for text in task.train.texts[rows]]
        z = encoder(
            **tokenizer(texts, padding="max_length", truncation=True, max_length=100, return_tensors="pt")
        )[0][:, 0]
        u = shared(z).tanh()
        loss = cross_entropy(discriminator(2 * u.detach() - u), torch.arange(2).repeat_interleave(PAIRS))
        ahead = z - 2.6 * torch.autograd.grad(loss, z, retain_graph=True)[0]
        for head, task, part in zip(heads, data.tasks, ahead.split(PAIRS), strict=True):
            loss = loss + cross_entropy(
                head(part, shared(part).tanh()), torch.tensor(task.train.classes[rows])
            )
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()

    return step


def loant() -> dict[str, Any]:
    with ExitStack() as stack:
        runs = {
            precision: stack.enter_context(
                deadpan_run(method="loant", source=SOURCE, batch_size=PAIRS, precision=precision)
            )
            for precision in dict.fromkeys(["fp32", NATIVE])
        }
        rivals = {precision: run.trainer.step for precision, run in runs.items()}
        speeds = rates(in_turn(rivals | {"authors": _authors_loant(runs["fp32"].data)}, rounds=5), 2 * PAIRS)
    return {
        "pairs": PAIRS,
        "mean_tokens": round(runs["fp32"].mean_tokens, 1),
        "texts_a_second": speeds,
        "ratio": {precision: round(speeds[precision] / speeds["authors"], 2) for precision in runs},
        "limit": {name: _share_of_limit(speeds[name], run.mean_tokens, name) for name, run in runs.items()},
    }


def _tuned_trainer(
    folder: str, encoder: str, train: Split, steps: int, device: str, *callbacks: transformers.TrainerCallback
) -> transformers.Trainer:
    """With token ids ready made, texts grouped by length, a fused optimiser and the fastest precision."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(encoder)
    rows = [
        {**tokenizer(text, truncation=True, max_length=100), "label": label}
        for text, label in zip(train.texts, train.classes, strict=True)
    ]
    precision = fastest_precision(torch.device(device))
    arguments = transformers.TrainingArguments(
        folder,
        per_device_train_batch_size=32,
        max_steps=steps,
        train_sampling_strategy="group_by_length",
        optim="adamw_torch_fused",
        bf16=precision == "bf16",
        fp16=precision == "fp16",
        use_cpu=device == "cpu",
        save_strategy="no",
        disable_tqdm=True,
    )
    model = transformers.AutoModelForSequenceClassification.from_pretrained(encoder)
    return transformers.Trainer(
        model, arguments, train_dataset=rows, processing_class=tokenizer, callbacks=[*callbacks]
    )


class _TakeTurns(transformers.TrainerCallback):
    """Times each of `Trainer`'s steps, and then one of Deadpan's."""

    def __init__(self, step: Callable[[int], object], device: str) -> None:
        self.times: dict[str, list[float]] = {"deadpan": [], "trainer": []}
        self._step, self._wait = step, torch.get_device_module(device).synchronize

    def on_step_begin(self, *_: Any, **__: Any) -> None:
        self._started = self._now()

    def on_step_end(self, *_: Any, **__: Any) -> None:
        between = self._now()
        self._step(len(self.times["deadpan"]))
        self.times["deadpan"].append(self._now() - between)
        self.times["trainer"].append(between - self._started)

    def _now(self) -> float:
        self._wait()
        return perf_counter()


def single(
    device: str = "cpu", encoder: str = BERT, data: str = TARGET, steps: int | None = None, untimed: int = 0
) -> dict[str, Any]:
    precision = fastest_precision(torch.device(device))
    settings = {"data": data, "encoder": encoder, "device": device} | ({"max_steps": steps} if steps else {})
    with deadpan_run(method="single", **settings) as run, TemporaryDirectory() as folder:
        train, turns = run.data.tasks[0].train, _TakeTurns(run.trainer.step, device)
        # It sorts a quarter of the rows at a time, longest first, so only a whole quarter is a fair sample.
        steps = steps or len(train.texts) // (4 * 32)
        # Inside Deadpan's run, so `Trainer` too is spared cuDNN attention.
        _tuned_trainer(folder, encoder, train, steps, device, turns).train()
    speeds = rates({name: each[untimed:] for name, each in turns.times.items()}, 32)
    limit = _share_of_limit(speeds["deadpan"], run.mean_tokens, precision) if device == "cpu" else None
    return {
        "precision": precision,
        "steps": steps - untimed,
        "mean_tokens": round(run.mean_tokens, 1),
        "texts_a_second": speeds,
        "ratio": round(speeds["deadpan"] / speeds["trainer"], 2),
        "limit": limit,
    }


def single_on_cuda() -> dict[str, Any]:
    """Offline: random weights in BERT-base's shape, and the built-in detector's texts and tokens."""
    tokenizer = transformers.PreTrainedTokenizerFast(
        tokenizer_file="src/deadpan/model/built_in/tokenizer.json",
        cls_token="<s>",
        sep_token="</s>",
        pad_token="<pad>",
    )
    config = transformers.BertConfig(vocab_size=len(tokenizer), pad_token_id=tokenizer.pad_token_id)
    with TemporaryDirectory() as folder:
        transformers.BertModel(config).save_pretrained(folder)
        tokenizer.save_pretrained(folder)
        return single("cuda", folder, "built-in/written/english.csv", steps=330, untimed=30)


def _peak_mb(**settings: Any) -> float:
    return run_python(["-m", "benchmarks.steps", json.dumps({"source": SOURCE, **settings})]).peak_mb


def look_ahead() -> dict[str, Any]:
    """What looking ahead costs in the features and in the weights. Memory is read in separate processes."""
    methods = ("ant", "loant", "ant-maml")
    memory = {method: _peak_mb(method=method, batch_size=PAIRS) for method in methods}
    with ExitStack() as stack:
        runs = {
            each: stack.enter_context(deadpan_run(source=SOURCE, method=each, batch_size=PAIRS))
            for each in methods
        }
        times = in_turn({method: run.trainer.step for method, run in runs.items()}, rounds=6)
    step = {method: round(sum(each) / len(each), 3) for method, each in times.items()}
    return {
        "precision": NATIVE,
        "pairs": PAIRS,
        "step_seconds": step,
        "peak_mb": memory,
        "against_ant": {
            method: {
                "time": round(step[method] / step["ant"], 2),
                "memory": round(memory[method] / memory["ant"], 2),
            }
            for method in methods[1:]
        },
    }


def paper_batch() -> dict[str, Any]:
    """Peak memory of LOANT with 128 pairs in a step."""
    ways = {"accumulate=8": {"accumulate": 8}, "checkpointing=true": {"checkpointing": True}}
    return {
        "precision": NATIVE,
        "peak_mb": {name: _peak_mb(method="loant", batch_size=128, **way) for name, way in ways.items()},
    }


def large_steps_by_trainer() -> None:
    train = read_data(training_request(training_settings({"data": TARGET}))).tasks[0].train
    with TemporaryDirectory() as folder:
        _tuned_trainer(folder, LARGE, train, 2, "cpu").train()


def large() -> dict[str, Any]:
    """Peak memory of two steps of RoBERTa-large on 32 texts, each way in a process of its own."""
    ways = {
        "deadpan": {},
        "adapters=16": {"adapters": 16},
        "adapters=16, checkpointing=true": {"adapters": 16, "checkpointing": True},
    }
    peer = run_python(["-c", "from benchmarks import training; training.large_steps_by_trainer()"])
    peaks = {name: _peak_mb(method="single", source=[], encoder=LARGE, **way) for name, way in ways.items()}
    return {"precision": NATIVE, "peak_mb": {"trainer": peer.peak_mb, **peaks}}
