"""The one exception that Deadpan raises on purpose."""

from collections.abc import Iterator
from contextlib import contextmanager


class DeadpanError(Exception):
    """A problem that the user can mend. The message says where, what was found and what to do."""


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
