"""What a Go package declares, across its files."""

from collections import defaultdict
from functools import cache

from anchors.languages.go.names import go_directives, package_clause
from anchors.languages.go.reading.declarations import top_level
from anchors.languages.go.reading.definitions import value_of
from anchors.languages.go.reading.evaluator import Declared, Evaluator, Package
from anchors.languages.go.resolver import GoResolver
from anchors.languages.shared.reader import ProjectView
from anchors.languages.shared.targets import EXTERNAL
from anchors.languages.shared.values import UNKNOWN, Missing, Outside, Value
from anchors.paths import folder_of, joined

_GENERATED_NAMES = (
    "x.pb.go",
    "x_gen.go",
    "x.gen.go",
    "x_generated.go",
    "zz_generated.x.go",
    "bindata.go",
    "mock_x.go",
    "x_templ.go",
    "x_string.go",
    "wire_gen.go",
)


def imported_package(project: ProjectView, path: str, written: str) -> Value:
    found = project.module(path, written)
    if found == EXTERNAL:
        return Outside(written)
    if found is None:
        return _missing(project, written)
    folder = folder_of(found.path)
    return package_in(
        project,
        folder,
        GoResolver(project.workspace).name_of(found),
        with_tests=folder == folder_of(path),
    )


def package_in(project: ProjectView, folder: str, name: str, with_tests: bool) -> Package:
    return project.once(
        (folder, name, with_tests), lambda: _read(project, folder, name, with_tests)
    )


def _read(project: ProjectView, folder: str, name: str, with_tests: bool) -> Package:
    files = project.files
    paths = [
        path
        for path in files.folders.get(folder, ())
        if path.endswith(".go") and (with_tests or not path.endswith("_test.go"))
    ]
    files.preload(paths)
    declared, readers = defaultdict(list), []
    is_open = any(files.may_be_hidden(joined(folder, each)) for each in _GENERATED_NAMES)
    for path in paths:
        source = files.read(path)
        reader = project.reader(path) if package_clause(source) == name else None
        is_open |= source is None
        if isinstance(reader, Evaluator):
            readers.append(reader)
            for symbol, node in top_level(reader.root):
                declared[symbol].append(Declared(reader, node))
    package = Package(
        name,
        f"{folder}/",
        {symbol for symbol in declared if "." not in symbol},
        cache(lambda symbol: value_of(package, symbol)),
        is_open=is_open,
        is_extensible=False,
        built_in=lambda symbol: any(each.may_hide(symbol) for each in readers),
        complaint=f"is not defined in package {name} ({folder or '.'}/)",
    )
    package.declared = dict(declared)
    return package


def _missing(project: ProjectView, written: str) -> Value:
    files = project.files
    manifests = [path for path in files.paths if path.rpartition("/")[2] == "go.mod"]
    directives = [(path, *row) for path in manifests for row in go_directives(files.read(path))]
    homes = {
        words[0]: folder_of(path) for path, keyword, words in directives if keyword == "module"
    }
    owners = [words[0] for _, _, words in directives if f"{written}/".startswith(f"{words[0]}/")]
    owner = max(owners, key=len, default="")
    if owner not in homes:
        return Outside(written)
    folder = joined(homes[owner], written[len(owner) + 1 :])
    if folder in files.skipped:
        return UNKNOWN

    def known() -> set[str]:
        folders = {folder_of(path) for path in files.paths if path.endswith(".go")}
        return {joined(owner, each.removeprefix(homes[owner]).lstrip("/")) for each in folders}

    is_built = any(files.may_be_hidden(joined(folder, each)) for each in _GENERATED_NAMES)
    doubt = "a build may make it" if is_built else ""
    return Missing(
        written, "is not a package of this repository", known, is_module=True, doubt=doubt
    )
