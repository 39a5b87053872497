"""Finds the settings and environment variables that code reads, but that nothing declares."""

import re
from collections.abc import Collection

from tree_sitter import Node

from anchors.languages.parse import CODE_LANGUAGES, CONFIG_LANGUAGES, language_of, parse_facts
from anchors.languages.shared.reader import Reader, ancestors
from anchors.languages.shared.values import Missing
from anchors.languages.syntax import field, text
from anchors.roles.rules import is_test
from anchors.verify.nearest import is_slip
from anchors.verify.project import Project

READS = frozenset(
    {
        "call",
        "call_expression",
        "subscript",
        "subscript_expression",
        "index_expression",
        "member_expression",
    }
)

_LONGEST_READ = 300
_QUOTED = r"""["'`]([\w.:-]+)["'`]"""
_VARIABLE = re.compile(
    r"""(?:(?:process|import\.meta|Bun)\.env(?:\.|\[["'])|(?:os\.)?environ\[["']"""
    r"""|(?:os\.[gG]etenv|(?:os\.)?environ\.get|os\.LookupEnv|Deno\.env\.get)\(\s*["'])"""
    r"""([A-Z][A-Z0-9_]+)(?:["']\s*(?:[])]|(,.*)))?""",
    re.DOTALL,
)
_OF_THE_SYSTEM = re.compile(
    r"(?:NODE|NPM|GITHUB|RUNNER|CI|XDG|LC|PYTHON\w*|PYTEST|VERCEL|NEXT_RUNTIME|JEST|VITEST|HTTPS?|NO)(?:_.*)?"
    r"|HOME|PATH|USER|PWD|SHELL|TERM|TZ|LANG|TMPDIR|HOSTNAME|PORT|DEBUG|MODE|DEV|PROD|SSR|BASE_URL"
)
_HOLDER = r"(?:[\w$]+\.)*(\w*(?i:config|conf|cfg|settings|viper)(?:Service|_service)?)(?:\(\))?"
_GETTER = re.compile(
    rf"{_HOLDER}\.(?:get|Get|Must|require)\w*(?:<.*>)?\(\s*{_QUOTED}\s*(?:\)|(,.*))", re.DOTALL
)
_SUBSCRIPTS = re.compile(rf"""{_HOLDER}((?:\[["'][\w.-]+["']\])+)""")
_FALLS_BACK = re.compile(r"\s*\)?\s*(?:\|\||\?\?|or\b|[!=]=|\?|&&)")
_CONDITION = re.compile(r"\b(?:el)?if\s*\(?\s*(?:!|not )?$")
_YAML_ALIAS = re.compile(r":\s+\[?\*\w")
_IS_SET = re.compile(r"\s*=(?!=)")
_SETTINGS_FILE = re.compile(r"(?i)(?:^|/)[^/]*(?:conf|settings|default|application|values)")
_TOOL_FILE = re.compile(r"(?:^|/)(?:\.|[tj]sconfig|node_modules/)")
_MAX_SETTINGS_FILES = 200
# The share of the other variables that a template must list, to count as the whole list.
_COMPLETE = 0.9


def is_settings_file(path: str) -> bool:
    language = language_of(path)
    is_named = _SETTINGS_FILE.search(path) and not _TOOL_FILE.search(path)
    return language == "env" or bool(is_named and language in CONFIG_LANGUAGES)


def keys_in(path: str, content: bytes | None) -> set[str]:
    return {key.name for key in parse_facts(language_of(path) or "", content or b"").config_keys}


def missing_key(reader: Reader, node: Node) -> Missing | None:
    if node.end_byte - node.start_byte > _LONGEST_READ or is_test(reader.path):
        return None
    written = text(node)
    variable = _VARIABLE.fullmatch(written)
    setting = _GETTER.fullmatch(written) or _SUBSCRIPTS.fullmatch(written)
    if not variable and not setting:
        return None
    after = reader.rows[node.end_point[0]].encode()[node.end_point[1] :].decode(errors="replace")
    if _IS_SET.match(after):
        return None
    has_default = bool(_FALLS_BACK.match(after)) or _is_tested(reader, node)
    if variable:
        return _missing_variable(reader, variable[1], has_default or bool(variable[2]))
    if setting is None or after.startswith(('["', "['")):
        return None
    # Declared keys have no list positions.
    key = ".".join(part for part in re.findall(r"[\w-]+", setting[2]) if not part.isdigit())
    has_default = has_default or (setting.re is _GETTER and bool(setting[3]))
    has_default = has_default or _is_asked_about(reader, key)
    return _missing_setting(reader, _keys_beside(reader, node, setting[1]), key, has_default)


def _is_tested(reader: Reader, node: Node) -> bool:
    """As a condition, or in the lines after it was given a name."""
    row, column = node.start_point
    before = reader.rows[row].encode()[:column].decode(errors="replace")
    if _CONDITION.search(before):
        return True
    named = re.search(r"(\w+)\s*:?=\s*$", before)
    following = "\n".join(reader.rows[row + 1 : row + 3])
    return bool(named and re.search(rf"\bif\W*(?:not )?{named[1]}\b(?![.(])", following))


def _keys_beside(reader: Reader, node: Node, holder: str) -> list[str]:
    """A parameter is another object in each function, whatever its name."""
    word = re.escape(holder)
    takers = (e for e in ancestors(node) if re.search(rf"\b{word}\b", field(e, "parameters")))
    source = next(map(text, takers), reader.source)
    return re.findall(rf"\b{word}(?:\.\w+\(|\[){_QUOTED}", source)


def _is_asked_about(reader: Reader, key: str) -> bool:
    quoted = rf"""["'`](?:{re.escape(key)}|{re.escape(key.rpartition(".")[2])})["'`]"""
    return bool(re.search(rf"\.(?:has|IsSet|InConfig)\(\s*{quoted}|{quoted} in\b", reader.source))


def _declared(project: Project, of_environment: bool) -> dict[str, str]:
    """Each key, with a file that has it."""

    def read() -> dict[str, str]:
        paths = [
            path
            for path in project.files.paths
            if is_settings_file(path) and (language_of(path) == "env") == of_environment
        ][:_MAX_SETTINGS_FILES]
        project.files.preload(paths)
        return {
            key: path for path in paths[::-1] for key in keys_in(path, project.files.read(path))
        }

    return project.once(("settings", of_environment), read)


def _missing_variable(reader: Reader, name: str, has_default: bool) -> Missing | None:
    declared, files = _declared(reader.project, True), reader.project.files
    if not declared or name in declared or _OF_THE_SYSTEM.fullmatch(name):
        return None
    for path in files.with_word(name):
        source = files.text(path)
        reads = sum(match[1] == name for match in _VARIABLE.finditer(source))
        is_code = language_of(path) in CODE_LANGUAGES
        if (is_code and source.count(name) > reads) or not (is_code or path.endswith(".md")):
            return None
    doubt = "it has a default" * has_default
    if not doubt and not any(is_slip(name, known) for known in declared):
        doubt = "" if _lists_the_rest(reader.project, declared, name) else "it may be set elsewhere"
    return Missing(
        name, f"is not a variable in {min(declared.values())}", declared.keys, doubt=doubt
    )


def _lists_the_rest(project: Project, declared: Collection[str], name: str) -> bool:
    paths = project.files.with_any_word(["env", "environ", "getenv", "Getenv", "LookupEnv"])
    sources = [path for path in paths if language_of(path) in CODE_LANGUAGES and not is_test(path)]
    project.files.preload(sources)
    read = {
        match[1]
        for path in sources
        for match in re.finditer(
            _VARIABLE.pattern.replace("(,.*)", "(,)"), project.files.text(path)
        )
    }
    others = {each for each in read - {name} if not _OF_THE_SYSTEM.fullmatch(each)}
    return bool(others) and len(others.intersection(declared)) >= _COMPLETE * len(others)


def _missing_setting(
    reader: Reader, beside: Collection[str], key: str, has_default: bool
) -> Missing | None:
    declared = _declared(reader.project, False)
    known = {name.lower(): path for name, path in declared.items()}
    if _is_among(key, known) or key in _declared(reader.project, True):
        return None
    # What ties the code to a file: the key's own section, or the keys read beside it.
    ties = [key.rpartition(".")[0], key.partition(".")[0], *beside]
    home = next((known[tie.lower()] for tie in ties if tie.lower() in known), None)
    parent = key.lower().rpartition(".")[0]
    if home is None or (
        parent in known and not any(each.startswith(f"{parent}.") for each in known)
    ):
        return None
    doubt = "it has a default" if has_default else _set_in_code(reader.project, key)
    last = f".{key.lower().rpartition('.')[2]}"
    if _YAML_ALIAS.search(reader.project.files.text(home)) and any(
        f".{name}".endswith(last) for name in known
    ):
        doubt = "a YAML alias may bring it"
    return Missing(key, f"is not a key in {home}", declared.keys, doubt=doubt)


def _is_among(key: str, known: Collection[str]) -> bool:
    """A file may hold one section for each environment."""
    return any(f".{name}".endswith(f".{key.lower()}") for name in known)


def _set_in_code(project: Project, key: str) -> str:
    *sections, last = key.split(".")
    quoted, word = re.escape(key), re.escape(last)
    setting = re.compile(
        rf"""(?i:set|bind)\w*\(\s*["']{quoted}["']|(?<![\w.]){word}["']?\]?\s*[:=](?!=)"""
    )
    for path in project.files.with_word(last):
        source = project.files.text(path)
        is_other = not is_settings_file(path) and not path.endswith(".md") and not is_test(path)
        if is_other and all(section in source for section in sections) and setting.search(source):
            return f"{path} may set it"
    return ""
