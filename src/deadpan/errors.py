"""The one exception that Deadpan raises on purpose."""

from collections.abc import Iterator
from contextlib import contextmanager


class DeadpanError(Exception):
    """A problem that the user can mend. The message says where, what was found and what to do."""


def refuse_newer(where: object, kind: str, version: int, known: int) -> None:
    """For a stored file, whose format's `version` a later release may have raised."""
    if version > known:
        raise DeadpanError(
            f"{where} has {kind} format {version}, and this Deadpan reads up to {known}. Upgrade Deadpan."
        )


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Wrap the imports of an optional feature, so that a missing library names the extra to install."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise DeadpanError(
            f"This needs the package {error.name!r}, which is not installed. "
            f'In the Deadpan checkout, run: pip install ".[{extra}]"'
        ) from error
