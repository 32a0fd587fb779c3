"""Commands under signals, narrow encodings and Windows' limits."""

import io
import json
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from deadpan.atomic import whole_folder
from deadpan.cli import main
from deadpan.errors import DeadpanError
from deadpan.serving.folders import check_output
from tests.tiny import posts, write_csv

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")


@pytest.fixture
def stopped(tmp_path_factory):
    """Marks a long file, and sends the signals once there is a draft. Gives the status and the messages."""
    long = tmp_path_factory.mktemp("input") / "long.csv"
    long.write_text("text\n" + "oh great the bus is late again\n" * 200_000)

    def run(output, *signals, launcher=()):
        command = [*launcher, sys.executable, "-m", "deadpan", "predict", "-i", long, "-o", output]
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        with subprocess.Popen(command, **pipes) as process:
            while not any(output.parent.glob(".*")) and process.poll() is None:
                time.sleep(0.02)
            for stop in signals:
                process.send_signal(stop)
            return process.wait(), process.stderr.read().strip()  # An older rich ends with a blank line.

    return run


@posix
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_a_stopped_command_leaves_the_old_output_and_no_draft(stopped, tmp_path, name):
    output, stop = tmp_path / "out.csv", signal.Signals[name]
    if signal.getsignal(stop) is signal.SIG_IGN:
        pytest.skip(f"{name} is ignored here")
    output.write_text("old")
    assert stopped(output, stop) == (128 + stop, b"")
    assert (list(tmp_path.iterdir()), output.read_text()) == ([output], "old")


@posix
def test_nohup_still_outlives_its_terminal(stopped, tmp_path):
    status, _ = stopped(tmp_path / "out.csv", signal.SIGHUP, signal.SIGTERM, launcher=["nohup"])
    assert status == 128 + signal.SIGTERM


@posix
def test_a_second_signal_does_not_cut_the_cleaning_short(cli, tmp_path, monkeypatch):
    remove = shutil.rmtree

    def signalled_rmtree(*arguments, **options):
        signal.raise_signal(signal.SIGTERM)
        remove(*arguments, **options)

    def replace_folder(*_, **__):
        with whole_folder(tmp_path / "out") as draft:
            (draft / "new").touch()

    (tmp_path / "out").mkdir()
    with monkeypatch.context() as patch:
        patch.setattr(shutil, "rmtree", signalled_rmtree)
        patch.setattr("deadpan.cli.app", replace_folder)
        assert cli().status == 128 + signal.SIGTERM
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["new", "out"]
    assert signal.getsignal(signal.SIGTERM) is signal.SIG_DFL


@pytest.fixture
def in_cp1252(monkeypatch):
    """Runs a command with both streams in Windows' code page. Gives its status and the bytes of each."""

    def run(*arguments, terminal=False):
        streams = {name: io.TextIOWrapper(io.BytesIO(), "cp1252") for name in ("stdout", "stderr")}
        with monkeypatch.context() as patch:
            for name, stream in streams.items():
                stream.isatty = lambda: terminal
                patch.setattr(sys, name, stream)
            with pytest.raises(SystemExit) as stop:
                main([str(argument) for argument in arguments])
        return stop.value.code or 0, *(stream.detach().getvalue() for stream in streams.values())

    return run


@pytest.mark.parametrize("terminal", [False, True])
@pytest.mark.parametrize(
    "arguments",
    [["presets"], ["data"], ["data", "show", "ptacek"], ["train", "--help"], ["explain", "رائع 🙄"]],
)
def test_commands_run_in_a_narrow_encoding(in_cp1252, arguments, terminal):
    status, out, _ = in_cp1252(*arguments, terminal=terminal)
    assert (status, bool(out)) == (0, True)


def test_a_pipe_gets_utf8_and_a_terminal_gets_escapes(in_cp1252):
    assert "Ptáček".encode() in in_cp1252("data", "show", "ptacek")[1]
    assert b"Pt\xe1\\u010dek" in in_cp1252("data", "show", "ptacek", terminal=True)[1]
    status, _, err = in_cp1252("data", "show", "تهكم")
    assert (status, "تهكم" in err.decode()) == (2, True)


def test_an_audit_keeps_its_arabic_in_a_narrow_encoding(in_cp1252, tmp_path):
    rows = [(text + " ياسلام" * (label == "sarcastic"), label) for text, label in posts(200)]
    file = write_csv(tmp_path / "posts.csv", rows)
    assert "ياسلام" in in_cp1252("audit", file)[1].decode()
    assert "ياسلام" in str(json.loads(in_cp1252("audit", file, "--json")[1]))


def test_a_mount_point_is_refused_where_pathlib_cannot_tell(tmp_path, monkeypatch):
    monkeypatch.setattr(Path, "is_mount", None)  # It raises on Windows before Python 3.12.
    monkeypatch.setattr("os.path.ismount", lambda path: Path(path).name == "volume")
    check_output(tmp_path / "folder", tmp_path / "in")
    with pytest.raises(DeadpanError, match="is in use"):
        check_output(tmp_path / "volume", tmp_path / "in")
