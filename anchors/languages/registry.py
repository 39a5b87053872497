"""The languages that are read. Asking which one a file is in loads no parser."""

from importlib import import_module

from anchors.languages.language import Language

_FOLDERS = ("ecmascript", "python", "go", "java")

LANGUAGES: tuple[Language, ...] = tuple(
    import_module(f"anchors.languages.{folder}.language").LANGUAGE for folder in _FOLDERS
)
BY_DIALECT = {dialect: language for language in LANGUAGES for dialect in language.dialects}
TITLES = tuple(title for language in LANGUAGES for title in language.titles)
_DIALECTS = {
    ending: dialect
    for dialect, language in BY_DIALECT.items()
    for ending in language.dialects[dialect]
}


def dialect_of(path: str) -> str:
    """The name of its grammar; empty unless it is code."""
    _, dot, ending = path.rpartition(".")
    return _DIALECTS.get(ending.lower(), "") if dot else ""


def language_for(path: str) -> Language | None:
    return BY_DIALECT.get(dialect_of(path))


def is_code(path: str) -> bool:
    return bool(dialect_of(path))


def without_ending(name: str) -> str:
    """Of a path. In `task.go` or `task.ts` alone, the last name may be a member."""
    return name.rpartition(".")[0] if "/" in name and is_code(name) else name


def ending_for(fence_tag: str) -> str:
    """Of a file that would hold the code in such a fence. Any other tag is taken as an ending."""
    tag = fence_tag.lower()
    if tag in BY_DIALECT:
        return BY_DIALECT[tag].dialects[tag][0]
    return next((each.fence_tags[tag] for each in LANGUAGES if tag in each.fence_tags), tag)


def constructors_of(path: str, class_name: str) -> list[str]:
    """Their full names."""
    language = language_for(path)
    return (
        [f"{class_name}.{name}" for name in language.constructors(class_name)] if language else []
    )
