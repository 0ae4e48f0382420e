"""What training configs and recipes share: their files, their paths and strict keys."""

from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from yeanay.documents import read_document
from yeanay.errors import InputError, quote
from yeanay.files import from_home
from yeanay.keys import check_keys


def read_fields(path: Path, nulls: bool = True) -> dict[str, Any]:
    """A YAML file's keys. Values stay as typed, such as no and 1.10, until a field asks for another type."""
    fields = read_document(path, nulls)
    if not isinstance(fields, dict):
        raise InputError(f"{path} must hold settings as key: value, not {quote(fields)}")
    return fields


def place(folder: Path, name: str) -> Path:
    """Where a path points that a file in `folder` gives."""
    return folder / from_home(name)


class Strict(BaseModel):
    """A part of a config: fixed once read, and a misspelt key is an error."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _check_keys(cls, fields: Any) -> Any:
        if isinstance(fields, dict):
            check_keys(fields, cls.model_fields, "", ())  # pydantic knows where this part stands
        return fields

    @classmethod
    def from_fields(cls, fields: Any, path: Path) -> Self:
        """Validate what a file holds; the error names each faulty part."""
        try:
            return cls.model_validate(fields)
        except ValidationError as error:
            raise InputError(f"{path}: {'; '.join(map(_described, error.errors()))}") from error


def _described(fault: Any) -> str:
    """One of pydantic's errors, in a YAML file's terms."""
    cause = fault["msg"].removeprefix("Value error, ").removeprefix(": ").replace("valid tuple", "list")
    where = ".".join(map(str, fault["loc"]))
    return f"{where}: {cause}" if where else cause
