"""The parts of FHIR R4's Questionnaire and ValueSet that an interview needs. Other elements are passed over."""

from functools import cached_property
from typing import Any, Self

from pydantic import BaseModel, Field, ValidationError
from pydantic.alias_generators import to_camel

from appliance.card.forms.formats.screens import plain_text, without_markdown
from appliance.card.problems import SlipError
from appliance.card.spelling import as_language
from appliance.domain.errors import first_problem


def drop_nulls(content: Any) -> None:
    """FHIR has no null, but many programs write one for whatever is absent."""
    if isinstance(content, dict):
        for key in [key for key, part in content.items() if part is None]:
            del content[key]
    elif isinstance(content, list):
        content[:] = [part for part in content if part is not None]
    for part in content.values() if isinstance(content, dict) else content if isinstance(content, list) else ():
        drop_nulls(part)


class Element(BaseModel, extra="allow", alias_generator=to_camel, coerce_numbers_to_str=True):
    url: str = ""
    extension: list["Element"] = []

    @classmethod
    def read(cls, content: Any) -> Self:
        try:
            return cls.model_validate(content)
        except ValidationError as error:
            line = getattr(content, "line", None)
            raise SlipError(f"it is not valid FHIR R4: {first_problem(error)}", "Export it again", line) from error

    def typed(self, prefix: str = "value") -> tuple[str, Any]:
        """FHIR's value[x], as x and the value."""
        extra = self.model_extra or {}
        return next(((key.removeprefix(prefix), extra[key]) for key in extra if key.startswith(prefix)), ("", None))

    def extended(self, *names: str) -> Any:
        """The value of an extension, by the last part of its address."""
        return next((part.typed()[1] for part in self.extensions(*names)), None)

    def extensions(self, *names: str) -> list["Element"]:
        return [part for part in self.extension if part.url.rpartition("/")[2] in names]

    def expression(self, *names: str) -> str:
        value = self.extended(*names) or ""
        return str(value.get("expression", "") if isinstance(value, dict) else value)

    def in_language(self, key: str, language: str) -> str:
        """Its translation, else the text itself, else the words of the markup that stands in for it."""
        beside = Element.read((self.model_extra or {}).get(f"_{key}", {}))
        contents = (t.extended("content") for t in beside.extension if as_language(t.extended("lang")) == language)
        text = str(next(contents, None) or getattr(self, key))
        return plain_text(text) or beside._rendering() or (self._rendering() if key == "text" else "")

    def _rendering(self) -> str:
        markdown = without_markdown(str(self.extended("rendering-markdown") or ""))
        return plain_text(str(self.extended("rendering-xhtml") or markdown))

    def variables(self) -> dict[str, str]:
        """The FHIRPath expressions that it gives names to."""
        values = (part.typed()[1] for part in self.extension if part.url.endswith("variable"))
        return {str(value.get("name")): str(value.get("expression")) for value in values if isinstance(value, dict)}


class Designation(Element):
    language: str = ""
    value: str = ""


class Property(Element):
    code: str = ""


class Coding(Element):
    """Also a ValueSet's concept, and an entry of its expansion."""

    system: str = ""
    code: str = ""
    display: str = ""
    designation: list[Designation] = []
    properties: list[Property] = Field(default=[], alias="property")
    contains: list["Coding"] = []
    concept: list["Coding"] = []


class Include(Element):
    system: str = ""
    concept: list[Coding] = []
    filter: list[Any] = []
    value_set: list[str] = []


class Compose(Element):
    include: list[Include] = []
    exclude: list[Include] = []


class Resource(Element):
    resource_type: str = ""
    id: str = ""
    language: str = ""
    compose: Compose = Compose()
    expansion: Coding = Coding()
    concept: list[Coding] = []


class EnableWhen(Element):
    question: str
    operator: str


class Item(Element):
    """`item` stays as it was parsed, as each knows its line."""

    link_id: str = Field(min_length=1)
    type: str
    text: str = ""
    code: list[Coding] = []
    enable_when: list[EnableWhen] = []
    enable_behavior: str = "all"
    required: bool = False
    repeats: bool = False
    max_length: int | None = None
    read_only: bool = False
    answer_value_set: str = ""
    answer_option: list[Element] = []
    item: list[Any] = []

    @cached_property
    def calculation(self) -> str:
        return self.expression("sdc-questionnaire-calculatedExpression", "cqf-expression")

    @property
    def enable_when_expression(self) -> str:
        return self.expression("sdc-questionnaire-enableWhenExpression")

    @property
    def is_hidden(self) -> bool:
        return self.extended("questionnaire-hidden") is True


class Questionnaire(Element):
    title: str = ""
    name: str = ""
    description: str = ""
    code: list[Coding] = []
    version: str = ""
    language: str = ""
    contained: list[Resource] = []
    item: list[Any] = []
