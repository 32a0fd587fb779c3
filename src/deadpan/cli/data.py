"""`deadpan data`: the public corpora."""

import json
from typing import TYPE_CHECKING, Annotated, Any

import typer

from deadpan.cli.options import Json

if TYPE_CHECKING:
    from deadpan.data.corpora.corpus import Corpus

app = typer.Typer(help="List, download and verify the public corpora.", rich_markup_mode=None)


@app.callback(invoke_without_command=True)
def _list_by_default(context: typer.Context) -> None:
    if context.invoked_subcommand is None:
        list_corpora()


@app.command("list")
def list_corpora(as_json: Json = False) -> None:
    """List the corpora, with their terms."""
    from rich.console import Console
    from rich.table import Column, Table

    from deadpan.data.corpora.catalogue import CORPORA

    if as_json:
        print(json.dumps([_facts(corpus) for corpus in CORPORA.values()], indent=2))
        return
    table = Table(
        Column("name", no_wrap=True), "language", "tasks", "status", "terms", box=None, pad_edge=False
    )
    for corpus in CORPORA.values():
        table.add_row(corpus.name, corpus.language, ", ".join(corpus.tasks), _status(corpus), corpus.terms)
    Console().print(table)


@app.command()
def show(name: str) -> None:
    """Show a corpus's credit, terms, splits and tasks."""
    from deadpan.data.corpora.catalogue import find_corpus

    for fact, value in _facts(find_corpus(name)).items():
        if value:
            value = "yes" if value is True else value
            print(f"{fact.replace('_', ' '):<12}{value if isinstance(value, str) else ', '.join(value)}")


@app.command()
def download(names: Annotated[list[str], typer.Argument(metavar="NAME...")]) -> None:
    """Download corpora. A file that is already there is left alone."""
    from deadpan.data.corpora.catalogue import find_corpus

    for corpus in [find_corpus(name) for name in names]:
        if not corpus.is_present:
            corpus.download()
        print(f"{corpus.name} is in {corpus.folder}. Terms: {corpus.terms}")


@app.command()
def verify(names: Annotated[list[str] | None, typer.Argument(metavar="[NAME]...")] = None) -> None:
    """Check files against their SHA-256: the named corpora's, or all that are here. Exits 1 on a fault."""
    from deadpan.data.corpora.catalogue import CORPORA, find_corpus

    faults = 0
    for corpus in [find_corpus(name) for name in names] if names else CORPORA.values():
        states = corpus.verify()
        if not names and set(states.values()) == {"missing"}:
            print(f"{'absent':<10}{corpus.name}")
            continue
        for path, state in states.items():
            print(f"{state:<10}{path}")
            faults += state in ("missing", "differs")
    if faults:
        typer.echo("To mend a file, move any copy away and run `deadpan data download NAME`.", err=True)
        raise typer.Exit(1)


def _status(corpus: "Corpus") -> str:
    if corpus.is_present:
        return "here"
    return "on request" if corpus.how_to_get else "downloadable"


def _facts(corpus: "Corpus") -> dict[str, Any]:
    described = ("name", "about", "language", "roles", "splits", "tasks", "credit", "terms", "how_to_get")
    facts = {fact: getattr(corpus, fact) for fact in described}
    return facts | {
        "has_context": corpus.has_context,
        "folder": str(corpus.folder),
        "status": _status(corpus),
    }
