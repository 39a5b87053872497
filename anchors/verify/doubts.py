"""Searches the repository for ways in which a missing name could exist after all."""

import re
from collections.abc import Iterator

from anchors.languages.shared.fragments import same_family
from anchors.languages.shared.reader import Reader
from anchors.languages.shared.values import Members, Missing

_THIS_CODE = "this code"
_AUTO_IMPORTS = frozenset({"nuxt", "unplugin-auto-import", "nitropack", "nitro", "wxt"})


def doubt_about(reader: Reader, missing: Missing, was_there: bool) -> str | None:
    """Why its absence is no proof: empty if it is, and None if the name turns up after all.

    `was_there` says that the use is older than the change.
    """
    if missing.doubt:
        return missing.doubt
    if missing.may_be_global:
        return _as_global(reader, missing.name, was_there)
    return _as_member(reader, missing, missing.holder, was_there) if missing.holder else ""


def doubt_about_call(reader: Reader, target: str) -> str:
    """Why `dog.speak` may not be the method that its receiver's type declares."""
    receiver = target.rpartition(".")[0]
    if receiver in ("", "self", "cls", "this", "exports", "module.exports"):
        return ""
    if re.search(rf"(?<![\w$.]){re.escape(target)}\s*=(?!=)", reader.source):
        return "this file replaces it"
    word = re.escape(receiver)
    narrowed = rf"\b(?:isinstance|type|is[A-Z]\w+)\({word}[,)]|\b{word} instanceof\b|match {word}:"
    return "the value may be of a subtype" if re.search(narrowed, reader.source) else ""


def _sources(reader: Reader, word: str) -> Iterator[tuple[str, str]]:
    files = reader.project.files
    paths = (path for path in files.with_word(word) if same_family(path, reader.path))
    yield from ((path, files.text(path)) for path in paths)
    yield _THIS_CODE, reader.source


def _as_member(reader: Reader, missing: Missing, holder: Members, was_there: bool) -> str | None:
    name, owner = re.escape(missing.name), re.escape(holder.name.partition(".")[0])
    added = re.compile(
        rf"(?<!\bself)(?<!\bthis)\.{name}\s*(?:\|\||\?\?)?=(?!=)"
        rf"""|(?:setattr|define\w*|decorate\w*|patch\.object)\([^()\n]*["']{name}["']"""
    )
    declared = re.compile(
        rf"(?<![\w$.#])(?:(?:def|get|function) {name}\b|{name}[?!]?\s*(?::|=(?!=))"
        rf"|{name}\??(?:<.*>)?\((?:[^()]|\([^()]*\))*\)\s*[:{{])|(?:self|this|cls)\.{name}\s*[:=,]"
    )
    merged = re.compile(rf"\binterface {owner}\b")
    sources = dict(_sources(reader, missing.name))
    for path, source in sources.items():
        if re.search(rf"\b{owner}\.{name}\s*=(?!=)", source):
            return None
        is_merged = path != holder.path and "declare " in source and merged.search(source)
        if is_merged or added.search(source):
            return f"{path} may add it"
    elsewhere = next((path for path, source in sources.items() if declared.search(source)), "")
    if missing.may_be_subtype and (doubt := _as_subtype(reader, holder, elsewhere)):
        return doubt
    # Members can be made as the code runs, but hardly a method that nothing else ever names.
    other_than_called = re.compile(rf"(?<![\w$]){name}(?![\w$(])")
    is_unheard_of = not elsewhere and (
        was_there
        or (
            sources.keys() <= {reader.path, _THIS_CODE}
            and not other_than_called.search(reader.source)
        )
    )
    return "" if is_unheard_of else _filled_in(reader, holder)


def _as_subtype(reader: Reader, holder: Members, elsewhere: str) -> str:
    """`elsewhere` is a file in which something else has a member of the name."""
    owner = re.escape(holder.name)
    sources = [source for _, source in _sources(reader, holder.name)]
    subclass = re.compile(rf"^[ \t]*class \w+(?:\[.*\])?\(([^)]*\b{owner}\b[^)]*)", re.MULTILINE)
    bases = [listed for source in sources for listed in subclass.findall(source)]
    if holder.name.endswith("Mixin") or any("," in listed.strip(", \n") for listed in bases):
        return f"`{holder.name}` is mixed with other classes"
    subtype = re.compile(rf"\b(?:extends|implements)\b[^{{;]*\b{owner}\b|& *{owner}\b|\b{owner} *&")
    is_narrowed = re.search(r"\b(?:isinstance\(|instanceof\b|is[A-Z]\w+\()", reader.source)
    if elsewhere and (bases or is_narrowed or any(map(subtype.search, sources))):
        return f"the value may be of a subtype, and {elsewhere} has such a member"
    return ""


def _filled_in(reader: Reader, holder: Members) -> str:
    """Members whose names are computed."""
    if any(each.fills_itself for each in holder.lineage()):
        return f"`{holder.name}` gains members as it runs"
    owner = re.escape(holder.name.partition(".")[0])
    filled = re.compile(
        rf"\b{owner}(?:\.\w+)*\[[^]\n]+\]\s*=(?!=)"
        rf"|(?:assign|extend|merge|[mM]ixins?|defineProp\w+|setattr|inherits)\(\s*{owner}\b"
    )
    is_named = holder.name != holder.path
    found = (
        path
        for path, source in (_sources(reader, holder.name.partition(".")[0]) if is_named else ())
        if filled.search(source)
    )
    return next((f"{path} adds members to `{holder.name}` as it runs" for path in found), "")


def _as_global(reader: Reader, name: str, was_there: bool) -> str:
    if reader.project.dependencies & _AUTO_IMPORTS:
        return "the framework imports names by itself"
    word = re.escape(name)
    provided = re.compile(
        rf"(?:global(?:This)?|window|self)\.{word}\b|\bdeclare (?:\w+ )+{word}\b"
        rf"|\bdeclare global\b[\s\S]*\b{word}\b|/\* *globals?\b[^*]*\b{word}\b"
    )
    files = reader.project.files
    for path in files.with_word(name):
        is_setting = re.search(r"eslint|jshint|biome|\.config\.|\.d\.ts$|\.html$", path)
        if is_setting or provided.search(files.text(path)):
            return f"{path} may provide it as a global"
    # Scripts on a page give it objects such as `Stripe`, which nothing in the repository binds.
    bound = re.compile(
        rf"\b(?:import|class|const|let|var|function|enum)\b[^;=()]*\b{word}\b(?![.(])"
        rf"|\bfunction {word}\b"
    )
    is_ours = was_there or any(bound.search(source) for _, source in _sources(reader, name))
    is_called = name[0].islower() and f"{name}(" in reader.source
    return "" if is_ours or is_called else "a script or the runtime may provide it"
