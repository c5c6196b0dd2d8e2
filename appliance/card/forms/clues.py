"""What a file says of a question besides its text."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Clues:
    """`section` names its REDCap instrument or its groups, and `matrix` its REDCap matrix.

    `heading` is the text that stands over it. `other_words` are its choices, and the names of its codes.
    """

    codes: frozenset[str] = frozenset()
    section: str = ""
    matrix: str = ""
    heading: str = ""
    other_words: tuple[str, ...] = ()
