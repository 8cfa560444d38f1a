"""Declares the keys of a mapping in a suite file, with the values that each takes.

pydantic-core validates them. Pydantic's own models would do the same, and add a fifth to the time of a replay.
"""

from collections.abc import Callable
from functools import cache
from typing import Any, ClassVar, NamedTuple

from pydantic_core import CoreSchema, SchemaValidator, core_schema

from toolselect.core.json_values import Json
from toolselect.suite.parsing.located import CUT_SHORT, CutByComment, as_list, is_blank, typed


def _refuse_cut_text(value: Any) -> Any:
    if isinstance(value, CutByComment):
        raise ValueError(CUT_SHORT)
    return value


def _as_wordings(value: Any) -> Any:
    # Unlike a name, an ask may be the word null.
    if value is None:
        return []
    return value if isinstance(value, list) else [value]


def _as_object(value: Any) -> Any:
    if is_blank(value):
        return {}
    return typed(value)


def _after(prepare: Callable[[Any], Any], schema: CoreSchema, *, written_as: CoreSchema | None = None) -> CoreSchema:
    """`written_as` tells editors what may be typed, where that is more than `schema` allows."""
    return core_schema.no_info_before_validator_function(prepare, schema, json_schema_input_schema=written_as)


ANY = core_schema.any_schema()
BOOLEAN = core_schema.bool_schema()
TEXT = core_schema.str_schema(coerce_numbers_to_str=True)
SENTENCE = _after(_refuse_cut_text, TEXT)
_TEXT_OR_LIST = core_schema.union_schema([TEXT, core_schema.list_schema(TEXT)])
NAMES = _after(as_list, core_schema.list_schema(TEXT), written_as=_TEXT_OR_LIST)
WORDINGS = _after(
    _as_wordings, core_schema.list_schema(SENTENCE), written_as=core_schema.nullable_schema(_TEXT_OR_LIST)
)
OBJECT = _after(_as_object, core_schema.dict_schema(TEXT, ANY))
TEXTS_BY_NAME = core_schema.dict_schema(TEXT, TEXT)
SENTENCES_BY_NAME = core_schema.dict_schema(TEXT, SENTENCE)
SHARE = core_schema.float_schema(ge=0, le=1)
DOLLARS = core_schema.float_schema(ge=0, allow_inf_nan=False)
SECONDS = core_schema.float_schema(gt=0, le=3600)


def whole_number(lowest: int, highest: int | None = None) -> CoreSchema:
    return core_schema.int_schema(ge=lowest, le=highest)


def one_of(*words: str) -> CoreSchema:
    return core_schema.literal_schema(list(words))


class Key(NamedTuple):
    """One key of a mapping."""

    schema: CoreSchema
    description: str
    default: Any
    alias: str | None
    """How a file spells it, where that is a keyword of Python's."""

    @property
    def field(self) -> core_schema.ModelField:
        schema = self.schema
        if self.default is None and schema is not ANY:
            schema = core_schema.nullable_schema(schema)
        if isinstance(self.default, list | dict):
            schema = core_schema.with_default_schema(schema, default_factory=self.default.copy)
        else:
            schema = core_schema.with_default_schema(schema, default=self.default)
        return core_schema.model_field(schema, validation_alias=self.alias)


def key(schema: CoreSchema, description: str = "", *, default: Any = None, alias: str | None = None) -> Any:
    """Declares an attribute of a `Spec`."""
    return Key(schema=schema, description=description, default=default, alias=alias)


class Spec:
    """A mapping in a suite file. It refuses unknown keys."""

    KEYS: ClassVar[dict[str, Key]] = {}
    keys_set: set[str]
    """Those that were given a value."""

    def __init_subclass__(cls) -> None:
        cls.KEYS = cls.KEYS | {name: value for name, value in vars(cls).items() if isinstance(value, Key)}

    def __init__(self, written: Json) -> None:
        """Raises pydantic-core's ValidationError."""
        self.__dict__, _, keys_set = self._validator().validate_python(written)
        self.keys_set = keys_set

    @classmethod
    def schema(cls) -> CoreSchema:
        fields = {name: declared.field for name, declared in cls.KEYS.items()}
        return core_schema.model_fields_schema(fields, extra_behavior="forbid")

    @classmethod
    @cache
    def _validator(cls) -> SchemaValidator:
        return SchemaValidator(cls.schema())
