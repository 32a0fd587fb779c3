"""What a detector says about one text."""

from dataclasses import dataclass, field, fields


@dataclass(frozen=True, kw_only=True)
class Prediction:
    """A text that cannot be scored has no `label` or `score`, and the reason in `error`.

    `score` is the calibrated probability of sarcasm or, with more than two classes, of `label`.
    `tag` is the author's own, such as `/s`, where that decided the label and made the score 1.
    `auxiliary` holds the predictions of the auxiliary tasks that were asked for, by task name.
    """

    label: str | None = None
    score: float | None = None
    probabilities: dict[str, float] = field(default_factory=dict)
    truncated: bool = False
    warning: str | None = None
    error: str | None = None
    auxiliary: dict[str, "Prediction"] = field(default_factory=dict)
    tag: str | None = None

    def __setstate__(self, state: dict[str, object] | list[object]) -> None:
        """Deadpan 0.1 pickled a list of the fields that it had, so new ones go last and have defaults."""
        if isinstance(state, list):
            state = {each.name: value for each, value in zip(fields(self), state, strict=False)}
        vars(self).update(state)
