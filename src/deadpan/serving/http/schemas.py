"""The bodies of `/v1`. They are public: fields may be added, but never changed or removed."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidatorFunctionWrapHandler, WrapValidator

from deadpan.model.prediction import Prediction
from deadpan.model.saved import MAX_CHARACTERS
from deadpan.serving.http.limits import (
    MAX_BODY_BYTES,
    MAX_FILE_BYTES,
    MAX_FILE_ROWS,
    MAX_SAMPLE,
    MAX_TEXTS,
    MAX_TURNS,
)
from deadpan.tables.jsonl import MAX_NESTING


def _text_or_stray_cell(value: object, check: ValidatorFunctionWrapHandler) -> object:
    """A column of texts may hold a number or NaN, whose row gets a reason, as in the library."""
    return value if isinstance(value, str | int | float) else check(value)


_Context = Annotated[list[str | None] | str | None, WrapValidator(_text_or_stray_cell)]


class _Request(BaseModel):
    model_config = ConfigDict(extra="forbid")


class PredictRequest(_Request):
    texts: list[Annotated[str | None, WrapValidator(_text_or_stray_cell)]] = Field(
        json_schema_extra={"maxItems": MAX_TEXTS}, examples=[["Oh great, more rain.", None]]
    )
    contexts: list[_Context] | None = Field(
        None,
        description="For each text: null, what it replies to, or the turns before it with the oldest first.",
        examples=[["The picnic is today.", None]],
    )
    tasks: list[str] = Field([], description="Auxiliary tasks to predict too, from /v1/model.")


class PredictResponse(BaseModel):
    predictions: list[Prediction] = Field(description="One for each text, in order.")


class ExplainRequest(_Request):
    text: str = Field(examples=["Oh great, more rain."])
    context: _Context = Field(None, description="As one of /v1/predict's `contexts`.")


class Limits(BaseModel):
    body_bytes: int = MAX_BODY_BYTES
    texts: int = MAX_TEXTS
    context_turns: int = MAX_TURNS
    text_characters: int = MAX_CHARACTERS
    json_nesting: int = MAX_NESTING
    file_bytes: int = MAX_FILE_BYTES
    file_rows: int = MAX_FILE_ROWS
    sample_rows: int = MAX_SAMPLE


class ModelResponse(BaseModel):
    labels: list[str] = Field(description="With a threshold, the second is the sarcastic one.")
    threshold: float | None = Field(description="The lowest sarcastic score; null if no label is sarcasm.")
    tasks: dict[str, list[str]] = Field(description="The labels of each auxiliary task.")
    max_length: int = Field(description="The tokens of a text that the model reads.")
    reads_context: bool = Field(description="If not, a context is ignored, and `warning` says so.")
    limits: Limits


class Health(BaseModel):
    status: Literal["ok"]


class Refusal(BaseModel):
    detail: str = Field(description="What was found, and what to do.")
