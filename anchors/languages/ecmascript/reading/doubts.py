"""How a name that JavaScript seems to lack could exist after all."""

import re

from anchors.languages.shared.doubts import Dynamics, sources_with
from anchors.languages.shared.reader import Reader

DYNAMICS = Dynamics(
    own_objects=("this", "self", "exports", "module.exports"),
    added=r"""(?<!\bself)(?<!\bthis)\.NAME\s*(?:\|\||\?\?)?=(?!=)"""
    r"""|(?:define|decorate)\w*\([^()\n]*["']NAME["']""",
    reopened=r"\A(?=[\s\S]*declare )[\s\S]*\binterface OWNER\b",
    declared=r"(?<![\w$.#])(?:(?:get|function) NAME\b|NAME[?!]?\s*(?::|=(?!=))"
    r"|NAME\??(?:<.*>)?\((?:[^()]|\([^()]*\))*\)\s*[:{])|(?:self|this)\.NAME\s*[:=,]",
    subtype=r"\b(?:extends|implements)\b[^{;]*\bOWNER\b|& *OWNER\b|\bOWNER *&",
    narrowed=r"\bis[A-Z]\w+\(VALUE[,)]|\bVALUE instanceof\b",
    guarded=r"(?:\bif\s*\(!?[\w$.]+|\bassert\w+)\(VALUE\)|\bVALUE\.is[A-Z]\w+\(",
    filled=r"(?:assign|extend|merge|[mM]ixins?|defineProp\w+|inherits)\(\s*OWNER\b",
)
_AUTO_IMPORTS = frozenset({"nuxt", "unplugin-auto-import", "nitropack", "nitro", "wxt"})


def doubt_about_global(reader: Reader, name: str, was_there: bool) -> str:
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
    is_ours = was_there or any(bound.search(source) for _, source in sources_with(reader, name))
    is_called = name[0].islower() and f"{name}(" in reader.source
    return "" if is_ours or is_called else "a script or the runtime may provide it"
