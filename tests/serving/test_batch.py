import os
import secrets
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from ipaddress import ip_address
from pathlib import Path

import psutil
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests import tiny

ray = pytest.importorskip("ray")

from deadpan.serving import batch, cluster  # noqa: E402

PATIENCE = 300  # seconds before a hang counts as a failure


@pytest.fixture(scope="module", autouse=True)
def _self_contained():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RAY_AUTH_TOKEN", secrets.token_hex())  # Ray would save one in the home folder.
        yield


@pytest.fixture
def posts(tmp_path):
    folder = tmp_path / "posts"
    (folder / "day=2").mkdir(parents=True)
    texts = [text for text, _ in tiny.posts(90)]
    rows = [
        ("007", texts[0]),
        ("N/A", ""),
        ("1000000000000000001", 'oh, "great"\nbus'),
        *enumerate(texts[:40]),
    ]
    tiny.write_csv(folder / "a.csv", rows, header=("id", "text"))
    columns = {"id": pa.array(range(51), pa.int16()), "tweet": [*texts[40:], None]}
    pq.write_table(pa.table(columns), folder / "day=2" / "b.parquet")
    tiny.write_csv(folder / "day=2" / "a.csv", [], header=("text",))
    return folder


@pytest.fixture
def out(tmp_path):
    return tmp_path / "marked" / "out"


@pytest.fixture
def one_by_one(cli, model, posts, tmp_path):
    """What `predict` writes for each table when given them singly."""

    def run(*options):
        folder = tmp_path / "singly"
        for name in contents(posts):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            assert (
                cli("predict", "-i", posts / name, "-o", folder / name, "--model", model, *options).status
                == 0
            )
        return contents(folder)

    return run


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def launch(*arguments, **options):
    command = [sys.executable, "-m", "deadpan", "predict", *map(str, arguments)]
    return psutil.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options)


def is_loopback(host):
    return ip_address(host.removeprefix("::ffff:")).is_loopback


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def watch(run):
    """The processes that `run` starts, with their command lines, and the hosts of their sockets."""
    commands, hosts = {}, set()
    deadline = time.monotonic() + PATIENCE
    while run.poll() is None:
        if time.monotonic() > deadline:
            run.terminate()
        with suppress(psutil.Error):
            for process in [run, *run.children(recursive=True)]:
                commands[process] = " ".join(process.cmdline()) or commands.get(process, "")
                hosts |= {
                    end.ip for each in process.net_connections() for end in (each.laddr, each.raddr) if end
                }
        time.sleep(0.5)
    return commands, hosts


def kill_while_writing(folder, name):
    """Kill the descendant of this process that is writing `name`. Returns how much it had written."""
    deadline = time.monotonic() + PATIENCE
    while time.monotonic() < deadline:
        time.sleep(0.02)
        with suppress(psutil.Error, FileNotFoundError):
            for draft in folder.glob(f"*/.*.{name}"):
                if draft.stat().st_size < 1000:
                    continue
                for process in psutil.Process().children(recursive=True):
                    if draft in (Path(file.path) for file in process.open_files()):
                        process.kill()
                        while is_alive(process):
                            time.sleep(0.02)
                        assert not draft.with_name(name).exists()
                        return draft.stat().st_size
    pytest.fail("No worker was seen writing.")


def test_a_local_ray_matches_predict_and_is_private_quiet_and_shut_down(model, posts, out, one_by_one):
    expected = one_by_one("--task", "topic")
    (posts / "_temporary").mkdir()
    for name in ("_SUCCESS", ".a.csv", "_temporary/c.csv", "notes.md"):
        (posts / name).touch()

    run = launch(
        "-i", "posts", "-o", out, "--model", model, "--task", "topic", "--workers", 1, cwd=posts.parent
    )
    commands, hosts = watch(run)
    stdout, stderr = run.communicate()

    assert stderr.splitlines() == [
        "warning: posts: not table files, so left out: notes.md.",
        f"Files: 3; workers: 1; threads each: {cluster.cpu_count()}.",
        "Rows: 94; unscored: 2; truncated: 0.",
    ]
    assert (run.returncode, stdout) == (0, "")
    assert contents(out) == expected
    assert hosts
    assert all(map(is_loopback, hosts)), hosts
    assert any("raylet" in command for command in commands.values())
    assert not any("dashboard.py" in command for command in commands.values())
    _, running = psutil.wait_procs(commands, timeout=10)
    assert not [commands[process] for process in running if is_alive(process)]


def test_the_callers_sigterm_handler_outlives_ray():
    program = """
import signal
from deadpan.serving.cluster import running_ray

signal.signal(signal.SIGTERM, lambda *_: print("handled"))
with running_ray(None):
    pass
signal.raise_signal(signal.SIGTERM)
"""
    run = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, timeout=PATIENCE)
    assert (run.returncode, run.stdout) == (0, "handled\n")


@pytest.fixture(scope="class")
def address():
    """A loopback Ray with two CPUs, which this process has started."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(cluster, "cpu_count", lambda: 2)
        with cluster.running_ray(None):
            yield ray.get_runtime_context().gcs_address


@pytest.mark.usefixtures("address")
class TestOnARunningRay:
    def test_a_killed_workers_file_is_marked_again_and_each_row_comes_once_in_its_context(
        self, cli, context_model, posts, out, one_by_one
    ):
        texts = [text for text, _ in tiny.posts(2000)]
        rows = [(row, text, row - 1 if row % 100 == 1 else "") for row, text in enumerate(texts * 5)]
        tiny.write_csv(posts / "long.csv", rows, header=("id", "text", "before"))

        with ThreadPoolExecutor() as pool:
            written = pool.submit(kill_while_writing, out.parent, "long.csv")
            outcome = cli("predict", "-i", posts, "-o", out, "--model", context_model, "--workers", 2)

        assert outcome.status == 0
        assert 0 < written.result() < (out / "long.csv").stat().st_size
        assert "workers: 2;" in outcome.err
        assert "Rows: 10,094; unscored: 2;" in outcome.err
        assert "100 of 100 replies" in outcome.err
        assert contents(out) == one_by_one("--model", context_model)
        assert ray.is_initialized()

    def test_joining_by_address_marks_on_that_cluster(self, address, model, posts, out, one_by_one):
        (posts / "titled.csv").write_text("Posts\nid,text\n1,oh great\n")
        out.mkdir(parents=True)
        assert is_loopback(address.rpartition(":")[0])
        # Without this, Ray swaps a loopback address for the machine's outward one.
        env = os.environ | {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}

        run = launch("-i", posts, "-o", out, "--model", model, "--ray-address", address, env=env)
        commands, _ = watch(run)

        assert run.communicate()[1].splitlines() == [
            "Files: 4; workers: 2; threads each: 1.",
            f"{posts / 'titled.csv'}: the header is on line 2; what is above it is left out.",
            "Rows: 95; unscored: 2; truncated: 0.",
        ]
        assert contents(out) == one_by_one()
        assert not any("raylet" in command for command in commands.values())
        assert cluster.resource_by_node("CPU") == [2]

    def test_a_bad_file_is_one_message_and_leaves_no_output(self, cli, model, posts, out):
        (posts / "bad.csv").write_text("id,text\n1,fine\n2,one,too many\n")
        outcome = cli("predict", "-i", posts, "-o", out, "--model", model, "--workers", 1)
        _, message = outcome.err.splitlines()
        assert outcome.status == 2
        assert message.startswith(f"error: {posts / 'bad.csv'}, line 3")
        assert not list(out.parent.iterdir())


class TestBeforeRayStarts:
    @pytest.fixture
    def refusal(self, cli, model, posts, out, monkeypatch, tmp_path):
        monkeypatch.setattr(ray, "init", lambda *_, **__: pytest.fail("Ray was started."))
        monkeypatch.chdir(tmp_path)

        def run(*options):
            before = contents(tmp_path)
            outcome = cli("predict", "-i", posts, "-o", out, "--model", model, *options)
            assert outcome.status == 2
            assert not out.exists()
            assert contents(tmp_path) == before
            return outcome.err

        return run

    @pytest.mark.parametrize(
        ("options", "message"),
        [
            (["--model", "absent"], "absent"),
            (["--task", "mood"], "no auxiliary task 'mood'"),
            (["--text-column", "words"], "no column 'words'"),
            (["--encoding", "morse"], "Unknown encoding"),
            (["--output-encoding", "morse"], "Unknown encoding"),
            (["--device", "abacus"], "'abacus' is unknown"),
            (["--workers", 0], "Give 1 or more"),
            (["--format", "csv"], "no --format"),
            (["-o", "-"], "Give -o FOLDER"),
            (["-o", "posts"], "inside the input"),
            (["-o", "posts/marked"], "inside the input"),
            (["-i", "posts/day=2", "-o", "posts"], "not an empty folder"),
            (["-i", "posts/day=2", "-o", "posts/a.csv"], "not an empty folder"),
            (["-i", "posts/a.csv", "--workers", 2], "are for a folder"),
            (["--ray-address", "127.0.0.1"], "HOST:PORT"),
            (["--ray-address", "ray://127.0.0.1:1"], "HOST:PORT"),
        ],
    )
    def test_a_bad_option_is_refused(self, refusal, options, message):
        assert message in refusal(*options)

    def test_a_folder_without_tables_is_refused(self, refusal):
        Path("empty").mkdir()
        assert "holds no tables" in refusal("-i", "empty")

    def test_a_closed_port_is_refused(self, refusal):
        with socket.socket() as closed:
            closed.bind(("127.0.0.1", 0))
            address = f"127.0.0.1:{closed.getsockname()[1]}"
            assert f"Cannot join Ray at {address}" in refusal("--ray-address", address)


@pytest.mark.parametrize(
    ("workers", "cores_by_node", "threads"), [(1, [8], 8), (3, [8], 2), (1, [0, 4, 4], 4), (3, [6, 6], 3)]
)
def test_workers_share_the_cores_without_spanning_nodes(workers, cores_by_node, threads):
    assert batch.threads_each(workers, cores_by_node) == threads
