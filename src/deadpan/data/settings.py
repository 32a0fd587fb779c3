"""What a group of settings is, and the groups that say which data a run reads."""

import os
from dataclasses import fields
from typing import Annotated, Any

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    NonNegativeInt,
    PositiveInt,
    field_validator,
)

from deadpan.data.datasets import ReadOptions
from deadpan.text.normaliser import Normaliser


def _path_as_text(value: object) -> object:
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def _one_or_many(value: object) -> object:
    return (value,) if isinstance(value, str | os.PathLike) else value


Name = Annotated[str, BeforeValidator(_path_as_text)]
Names = Annotated[tuple[Name, ...], BeforeValidator(_one_or_many)]
Share = Annotated[float, Field(ge=0, lt=1)]
PositiveShare = Annotated[float, Field(gt=0, lt=1)]
Seed = Annotated[int, Field(ge=0, lt=2**32)]


class Group(BaseModel):
    """Takes its own fields from a run's flat settings. One with no default follows from data or encoder."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True)


class Seeded(Group):
    seed: Seed = 0


class Reading(Group):
    data: Names = ()
    text_column: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    no_header: bool = False
    normaliser: dict[str, Any] = Field({}, validate_default=True)

    @field_validator("normaliser")
    @classmethod
    def _name_the_rules(cls, changes: dict[str, Any]) -> dict[str, Any]:
        """A stopped run or a study's cell then shows which edition it had."""
        return {"rules": Normaliser().rules} | changes

    @property
    def options(self) -> ReadOptions:
        return ReadOptions(**self.model_dump(include={field.name for field in fields(ReadOptions)}))


class DataSettings(Reading, Seeded):
    """Several of `data` are pooled as one target."""

    source: Names = ()
    aux: Names = ()
    dev: Names = ()
    test: Name | None = None
    exclude: Names = ()
    context_column: str | None = None
    context: bool = True
    label_column: str | None = None
    positive_label: str | None = None

    dev_share: PositiveShare = 0.1
    dev_from_corpus: bool = True
    aux_dev_rows: NonNegativeInt = 500
    test_share: Share = 0.0
    split_seed: Seed | None = None
    drop_near_copies: bool = False

    @property
    def splitting_seed(self) -> int:
        return self.seed if self.split_seed is None else self.split_seed


class StudentData(DataSettings):
    unlabelled: Names = ()
    most_unlabelled: PositiveInt = 100_000
