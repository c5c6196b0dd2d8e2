"""The FHIRPath library, held to what is sure to end: it parses, and takes one step at a time from one element."""

import threading
from collections.abc import Callable, Sequence
from decimal import Decimal
from functools import lru_cache
from typing import Annotated, Any, TypeAlias

from antlr4 import BailErrorStrategy, CommonTokenStream, InputStream, ParseTreeWalker, Token
from fhirpathpy import apply_parsed_path
from fhirpathpy.engine.nodes import ResourceNode
from fhirpathpy.engine.util import get_data
from fhirpathpy.models import models
from fhirpathpy.parser import recover
from fhirpathpy.parser.ASTPathListener import ASTPathListener
from fhirpathpy.parser.generated.FHIRPathLexer import FHIRPathLexer
from fhirpathpy.parser.generated.FHIRPathParser import FHIRPathParser
from pydantic import StringConstraints, TypeAdapter, ValidationError

from appliance.card.forms.formulas import ExpressionError
from appliance.card.problems import quoted

Node: TypeAlias = dict[str, Any]

# None of these evaluates an expression of its own, or gives more than one element.
FUNCTIONS = frozenset(
    {"startsWith", "endsWith", "contains", "substring", "indexOf", "replace", "lower", "upper", "trim", "length"}
    | {"toString", "toInteger", "toDecimal", "toBoolean", "extension"}
)
_MAX_TEXT = 2000
_PARSING = threading.Lock()  # All parsers share their tables.


def parsed(expression: str) -> Node:
    """The library's own `parse` skips what it cannot read, so that a slip would become another total."""
    listener, lexer = ASTPathListener(), FHIRPathLexer(InputStream(expression))
    parser = FHIRPathParser(CommonTokenStream(lexer))
    lexer.recover, parser._errHandler = recover, BailErrorStrategy()
    lexer.removeErrorListeners()
    parser.removeErrorListeners()
    try:
        with _PARSING:
            ParseTreeWalker().walk(listener, parser.expression())
            is_whole = parser.getCurrentToken().type == Token.EOF
    except Exception as error:  # The lexer, the parser and too deep a nesting each have their own.
        raise ExpressionError("cannot be read as FHIRPath") from error
    if not is_whole:
        raise ExpressionError("cannot be read as FHIRPath")
    node: Node = listener.parentStack[0]["children"][0]
    return node


known = lru_cache(maxsize=200)(parsed)


def stepped(element: Any, step: Node, variables: dict[str, Any] | None = None) -> list[Any]:
    """`step` is a literal, a member's name or a test of type."""
    try:
        return list(
            apply_parsed_path([element], {"children": [step]}, variables, models["r4"], {"returnRawData": True})
        )
    except Exception as error:  # The library raises plain Exceptions.
        raise ExpressionError(f"fails: {quoted(error)}") from error


def called(element: Any, name: str, arguments: Sequence[Any]) -> list[Any]:
    if any(isinstance(each, str) and len(each) > _MAX_TEXT for each in (plain(element), *arguments)):
        raise ExpressionError(f"works on a text of over {_MAX_TEXT:,} characters")
    variables = {f"a{n}": int(a) if isinstance(a, float) and a.is_integer() else a for n, a in enumerate(arguments)}
    return stepped(element, known(f"{name}({','.join(f'%{each}' for each in variables)})"), variables)


def matcher(pattern: str) -> Callable[[str], bool]:
    """Pydantic's regular expressions run in linear time. With Python's, which the library uses, one can take years."""
    try:
        adapter: TypeAdapter[str] = TypeAdapter(Annotated[str, StringConstraints(pattern=pattern)])
    except Exception as error:  # Its error for a pattern is of no public class.
        raise ExpressionError(f"has the pattern {quoted(pattern)}, which cannot be used") from error

    def matches(text: str) -> bool:
        try:
            adapter.validate_python(text[:_MAX_TEXT])
        except ValidationError:
            return False
        return True

    return matches


def answer_element(answer: dict[str, Any]) -> Any:
    return ResourceNode(answer, "QuestionnaireResponse.item.answer")


def plain(element: Any) -> Any:
    content = get_data(element)
    return float(content) if isinstance(content, Decimal) else content
