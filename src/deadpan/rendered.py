"""Results that read in Python as they do on the command line."""

from typing import Any


class Rendered:
    def render(self) -> str:
        raise NotImplementedError

    def __str__(self) -> str:
        return self.render()

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        """IPython's hook, for a result that ends a cell."""
        printer.text(self.render())
