"""What a detector says about one text."""

from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True, kw_only=True)
class Prediction:
    """A text that cannot be scored has no `label` or `score`, and the reason in `error`.

    `score` is the calibrated probability of sarcasm or, with more than two classes, of `label`.
    `auxiliary` holds the predictions of the auxiliary tasks that were asked for, by task name.
    """

    label: str | None = None
    score: float | None = None
    probabilities: dict[str, float] = field(default_factory=dict)
    truncated: bool = False
    warning: str | None = None
    error: str | None = None
    auxiliary: dict[str, "Prediction"] = field(default_factory=dict)
