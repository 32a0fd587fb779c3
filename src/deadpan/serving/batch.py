"""Marking a folder of tables on Ray Data, a file at a time on each worker."""

import logging
import pickle
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from deadpan.atomic import whole_folder
from deadpan.data.options import USUAL, ReadOptions
from deadpan.errors import DeadpanError, needs_extra
from deadpan.model.detector import Detector
from deadpan.model.marking import Tally
from deadpan.model.runtime import has_cuda
from deadpan.serving.cluster import resource_by_node, running_ray
from deadpan.serving.folders import check_output, find_tables
from deadpan.serving.worker import FileOutcome, Job, Worker, may_be_metadata
from deadpan.tables import open_table
from deadpan.tables.columns import find_context_column, find_text_column
from deadpan.tables.decoding import check_encoding

with needs_extra("ray"):
    import ray.data
    from ray.exceptions import RayError

log = logging.getLogger(__name__)


def mark_folder(
    model: str | Path | None,
    input: str | Path,
    output: str | Path,
    options: ReadOptions = USUAL,
    *,
    address: str | None = None,
    workers: int | None = None,
    device: str = "auto",
    threshold: float | None = None,
    tasks: Sequence[str] = (),
    output_encoding: str = "utf-8",
    on_progress: Callable[[int, int], object] = lambda done, total: None,
) -> Tally:
    """`mark_file` for each table under `input`. The `output` folder appears whole or not at all."""
    input, output = Path(input), Path(output)
    if workers is not None and workers < 1:
        raise DeadpanError(f"--workers is {workers}. Give 1 or more, or leave it out to use every core.")
    check_output(output, input)
    check_encoding(options.encoding or "utf-8")
    names = find_tables(input)
    job = Job(
        model=Path(model).resolve() if model else None,
        threshold=threshold,
        input=input.resolve(),
        output=output.resolve(),
        options=options,
        tasks=tasks,
        output_encoding=check_encoding(output_encoding),
    )
    smallest = min(reversed(names), key=may_be_metadata)
    # A cluster may have GPUs that this machine lacks.
    job = _rehearsed(job, smallest, "cpu" if address and device == "cuda" else device)

    tallies = []
    with whole_folder(output) as draft:
        for name in names:
            (draft / name).parent.mkdir(parents=True, exist_ok=True)
        on_progress(0, len(names))
        with running_ray(address):
            for report in _reports(replace(job, output=draft), names, device, workers):
                for level, message in report.messages:
                    log.log(level, message)
                if isinstance(report.outcome, DeadpanError):
                    raise report.outcome
                tallies.append(report.outcome)
                on_progress(len(tallies), len(names))
        if not any(path.is_file() for path in draft.rglob("[!.]*")):
            raise DeadpanError(f"No file in {input} has a column of texts. Name it with --text-column.")
        for hidden in list(draft.rglob(".*")):  # Counts of attempts, and the drafts of killed workers.
            hidden.unlink()
        check_output(output, input)  # Files may have come since the start.
    return _total(tallies)


def threads_each(workers: int, cores_by_node: Sequence[int]) -> int:
    """The most cores that every worker can have, given that a worker cannot span nodes."""
    choices = range(1, max(cores_by_node) + 1)
    return max(threads for threads in choices if sum(cores // threads for cores in cores_by_node) >= workers)


def _rehearsed(job: Job, name: Path, device: str) -> Job:
    """The job, fitted to its model. A bad model, task or column is found now, before Ray starts."""
    detector = Detector.load(job.model, device=device, threshold=job.threshold)
    detector.predict([], tasks=job.tasks)
    job = replace(job, options=job.options.for_model(detector))
    if not may_be_metadata(name):
        with open_table(job.input / name, job.options_for(name).layout) as table:
            find_text_column(table, job.options.text_column)
            if job.options.context_column:
                find_context_column(table, job.options.context_column)
    return job


def _reports(job: Job, names: Sequence[Path], device: str, workers: int | None) -> Iterator[FileOutcome]:
    cores, gpus = resource_by_node("CPU"), resource_by_node("GPU")
    on_gpus = device == "cuda" or (device == "auto" and has_cuda() and any(gpus))
    places = sum(map(min, cores, gpus) if on_gpus else cores)
    if not places:
        raise DeadpanError(
            f"The Ray cluster has no {'GPU' if on_gpus else 'CPU'}s. Add a node that has some."
        )
    workers = min(workers or places, places, len(names))
    threads = 1 if on_gpus else threads_each(workers, cores)
    log.info(f"Files: {len(names):,}; workers: {workers:,}; threads each: {threads}.")

    files = ray.data.from_items([{"name": str(name)} for name in names], override_num_blocks=len(names))
    files.context.enable_progress_bars = False
    files.context.execution_no_progress_timeout_s = -1  # A long file shows no progress until it is done.
    reports = files.map(
        Worker,
        fn_constructor_args=(job, device if on_gpus else "cpu", threads),
        # No file queues behind a long one while another worker is idle.
        compute=ray.data.ActorPoolStrategy(size=workers, max_tasks_in_flight_per_actor=1),
        num_cpus=threads,
        num_gpus=int(on_gpus),
    )
    try:
        for batch in reports.iter_batches(batch_size=None, prefetch_batches=0):
            yield from map(pickle.loads, batch["report"])
    except RayError as error:
        raise DeadpanError(
            f"Ray could not finish {job.input} ({str(error).strip().splitlines()[-1]}). Check that every "
            "node is running and has Deadpan installed."
        ) from error


def _total(tallies: Sequence[Tally]) -> Tally:
    rows = sum(tally.rows for tally in tallies)
    return Tally(
        total=rows,
        rows=rows,
        unscored=sum(tally.unscored for tally in tallies),
        truncated=sum(tally.truncated for tally in tallies),
        warned=sum(tally.warned for tally in tallies),
        first_warning=next(filter(None, (tally.first_warning for tally in tallies)), None),
        tagged=sum(tally.tagged for tally in tallies),
        first_tag=next(filter(None, (tally.first_tag for tally in tallies)), None),
    )
