"""A value that names a variable and a default is read as that default."""

import re

# Stands around a template's hidden tag. It is of Unicode's private range, so no file has it.
MARK = "\ue000"
# Compose's `${NAME:-10}` and `${NAME-10}`, and Spring's `${name:10}`.
_DEFAULTED = re.compile(r"(?<!\$)\$\{(?:[\w.-]++:(?![?+])[-=]?|[A-Z_][A-Z\d_]*+-)([^${}]*+)\}")
_MAX_NESTED_DEFAULTS = 3
# Jinja's `{{ size | default(10) }}`, Go's `{{ .size | default 10 }}` and `{{ default 10 .size }}`.
_LITERAL = r"""(?:"([^"\\{}]++)"|'([^'\\{}]++)'|(-?\d[\d.]*+|[Tt]rue|[Ff]alse))"""
_CASTS = r"(?: *\| *(?:int|bool|string|lower|quote|float))* *-?\}\}"
_TEMPLATED = re.compile(
    rf"\{{\{{-? *+[\w.$]++ *\| *(?:default|d)[( ] *{_LITERAL}(?: *, *[Tt]rue)? *+\)?{_CASTS}"
    rf"|\{{\{{-? *+default +{_LITERAL} +[\w.$]++{_CASTS}"
)


def with_defaults(value: str) -> str:
    """What the value is when no variable is set."""
    if "${" in value and "\n" not in value:
        for _ in range(_MAX_NESTED_DEFAULTS):
            value = _DEFAULTED.sub(r"\1", value)
    if "{{" in value and (match := _TEMPLATED.fullmatch(value)):
        return match[match.lastindex or 0]
    return value


def is_open(value: str) -> bool:
    """The file leaves it empty, or to a variable or a template."""
    return not value or "{" in value or value.startswith(("$", "@")) or MARK in value
