"""The `deadpan` command. Each module is one thin command that imports its heavy libraries when it runs."""

import logging
import sys

import typer

from deadpan.cli import analyse, data
from deadpan.cli.adapt import adapt
from deadpan.cli.audit import audit
from deadpan.cli.calibrate import calibrate
from deadpan.cli.distill import distill
from deadpan.cli.evaluate import evaluate
from deadpan.cli.explain import explain
from deadpan.cli.predict import predict
from deadpan.cli.process import accept_any_text, unwinding_on_signals
from deadpan.cli.sample import sample
from deadpan.cli.serve import serve
from deadpan.cli.share import share
from deadpan.cli.studies import compare, reproduce
from deadpan.cli.train import presets, pretrain, train
from deadpan.errors import DeadpanError

app = typer.Typer(
    help="Detect sarcasm and irony in English and Arabic.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.add_typer(data.app, name="data")
app.command()(predict)
app.command()(explain)
app.command()(sample)
app.command()(share)
app.command()(adapt)
app.command()(evaluate)
app.command()(calibrate)
app.command()(serve)
app.command()(audit)
app.command()(train)
app.command()(pretrain)
app.command()(distill)
app.command()(compare)
app.command()(reproduce)
app.command()(presets)
app.add_typer(analyse.app, name="analyse")


@app.callback()
def _commands() -> None:
    pass


class _Messages(logging.Handler):
    """Looks up `sys.stderr` for each message, since a progress bar replaces it while it draws."""

    def emit(self, record: logging.LogRecord) -> None:
        prefix = "warning: " if record.levelno >= logging.WARNING else ""
        print(prefix + record.getMessage(), file=sys.stderr)


def main(arguments: list[str] | None = None) -> None:
    accept_any_text()
    log, messages = logging.getLogger("deadpan"), _Messages()
    log.setLevel(logging.INFO)
    log.addHandler(messages)
    try:
        with unwinding_on_signals():
            app(arguments, prog_name="deadpan")
    except (DeadpanError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
    finally:
        log.removeHandler(messages)
