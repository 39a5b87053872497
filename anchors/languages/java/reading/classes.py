"""Finds a class by its package and name, and judges whether one that is absent should be there."""

import re
from itertools import accumulate

from anchors.languages.java.names import package_part
from anchors.languages.java.reading.evaluator import Evaluator
from anchors.languages.java.reading.types import JavaType
from anchors.languages.shared.values import UNKNOWN, Missing, Outside, Value
from anchors.paths import folder_of, joined

# What Querydsl, JPA's metamodel, AutoValue, Immutables, Dagger and the like make from a class.
_MADE_FROM = re.compile(
    r"(?:Q|AutoValue_|Immutable|Modifiable|Dagger|Hilt_)([A-Z]\w*)|(\w+?)(?:_|_[A-Z]\w*|TableDef)"
    r"|(\w+(?:Mapper|Convert(?:er|or)?))Impl"
)
_MADE_BY_A_BUILD = re.compile(r"R|BR|BuildConfig|\w+(?:Grpc|OuterClass|OrBuilder|Binding)")
# Other languages of the JVM, and schemas that classes are generated from.
_OTHER_SOURCE = re.compile(
    r"\.(?:kt|groovy|scala|clj|proto|thrift|avsc|avdl|g4|jjt?|xsd|wsdl|aidl)$"
)
_GENERATOR = re.compile(
    r"openapi[.-]generator|codegen\b|jooq|jaxb2|xjc|jsonschema2pojo|avro|antlr|javacc"
    r"|protobuf-|google\.protobuf|record-builder"
)


def in_package(reader: Evaluator, package: str, name: str) -> Value | None:
    """The project's top-level class of that name, if it has one."""
    resolver, folder = reader.resolver, folder_of(reader.path)
    files = resolver.files_of(folder, package, name)
    if len(files) > 1 and len({resolver.distance(folder, path) for path in files[:2]}) == 1:
        return UNKNOWN
    return (_declared(reader, files[0], name) or UNKNOWN) if files else None


def lodger(reader: Evaluator, package: str, name: str) -> Value | None:
    """A class in a file of another name, or in a file that is not read."""
    files = reader.project.files
    if any(path.endswith(f"/{name}.java") for path in files.skipped):
        return UNKNOWN
    declares = re.compile(rf"\b(?:class|interface|enum|record)\s+{re.escape(name)}\b")
    folders = {*reader.resolver.folders_of(package), folder_of(reader.path)}
    sources = [path for folder in sorted(folders) for path in reader.resolver.sources(folder)]
    files.preload(sources)
    homes = (
        path
        for path in sources
        if declares.search(files.text(path)) and reader.project.workspace.package(path) == package
    )
    return next(filter(None, (_declared(reader, path, name) for path in homes)), None)


def qualified(reader: Evaluator, name: str) -> Value:
    """What the full name of a class, or of a member of one, means."""
    found = reader.resolver.class_named(folder_of(reader.path), name)
    package = name.removesuffix(f".{found.symbol}") if found else package_part(name)
    if not package:
        return UNKNOWN if _is_under_own(reader, name) else Outside(name)
    first, *inner = name[len(package) + 1 :].split(".")
    value = in_package(reader, package, first)
    if not value and not _is_ours(reader, package, first):
        return Outside(name)
    value = value or lodger(reader, package, first) or absent(reader, package, first)
    for each in inner:
        if isinstance(value, Missing):
            break
        value = value.member(each)
    return value


def package_named(reader: Evaluator, package: str) -> Value:
    """What `import package.*` draws on."""
    if reader.resolver.folders_of(package):
        return UNKNOWN
    return absent(reader, package, "") if _is_ours(reader, package, "") else Outside(package)


def absent(reader: Evaluator, package: str, name: str) -> Value:
    """A class, or with no name a whole package, that the project's sources do not have."""
    whole = joined(package, name).replace("/", ".")
    was_own = reader.project.was_own(reader.path, whole)
    if not was_own and _comes_from_elsewhere(reader, package, name):
        return UNKNOWN

    def known() -> set[str]:
        files = (path for path in reader.project.files.paths if path.endswith(".java"))
        if name and (folders := reader.resolver.folders_of(package)):
            beside = (path for path in files if folder_of(path) in folders)
            return {f"{package}.{path.rpartition('/')[2][:-5]}" for path in beside}
        names = (path[:-5].rpartition("/java/")[2].replace("/", ".") for path in files)
        return {each if name else each.rpartition(".")[0] for each in names}

    complaint = f"is not a {'class' if name else 'package'} of this repository"
    doubt = "" if was_own else _doubt(reader, package)
    return Missing(whole, complaint, known, is_module=True, doubt=doubt)


def _declared(reader: Evaluator, path: str, name: str) -> Value | None:
    other = reader.project.reader(path)
    return other.module.find(name) if other else UNKNOWN


def only_class_named(reader: Evaluator, name: str) -> Value:
    files = reader.project.workspace.files_named(f"{name}.java")
    found = _declared(reader, files[0], name) if len(files) == 1 else None
    return found if isinstance(found, JavaType) else UNKNOWN


def _is_ours(reader: Evaluator, package: str, name: str) -> bool:
    whole = f"{package}.{name}".rstrip(".")
    return _is_under_own(reader, package) or reader.project.was_own(reader.path, whole)


def _is_under_own(reader: Evaluator, package: str) -> bool:
    """Whether it is a package of the project's, or below one. A sibling may be a library's."""
    above = list(accumulate(package.split("."), "{}.{}".format))
    return any(map(reader.resolver.folders_of, above[1:] or above))


def _comes_from_elsewhere(reader: Evaluator, package: str, name: str) -> bool:
    """From a generator, another language, or a library that shares the project's packages."""
    project, files = reader.project, reader.project.files
    made = _MADE_FROM.fullmatch(name)
    if made and project.workspace.files_named(f"{made[made.lastindex or 0]}.java"):
        return True
    folders = reader.resolver.folders_of(package)
    if _MADE_BY_A_BUILD.fullmatch(name) or any(
        files.may_be_hidden(joined(folder, f"{name}.java")) for folder in folders
    ):
        return True
    # Of a package with no source here, any class that older code imports shows it to be real.
    word = name if folders else package.rpartition(".")[2]
    ending = rf"\.{re.escape(name)}\b" if folders else r"\.[A-Z*]"
    imports = re.compile(rf"^import\s+(?:static\s+)?{re.escape(package)}{ending}", re.MULTILINE)
    naming = [path for path in files.with_word(word) if path != reader.path]
    files.preload(naming)
    return any(
        _OTHER_SOURCE.search(path) or imports.search(project.earlier_text(path)) for path in naming
    )


def _doubt(reader: Evaluator, package: str) -> str:
    folders = reader.resolver.folders_of(package)
    homes = folders or [folder_of(reader.path)]
    builds = (path for home in homes for path in reader.resolver.modules.build_files(home))
    if any(_GENERATOR.search(reader.project.files.text(path)) for path in builds):
        return "the build may generate it"
    is_own = reader.resolver.modules.is_own
    artifacts = [each.split(":", 1) for each in sorted(reader.project.dependencies) if ":" in each]
    own_groups = {group for group, artifact in artifacts if is_own(artifact)}
    # A large maker's other libraries do not add to a package that is here.
    maker = "-".join(package.split(".")[: 3 if folders else 2])
    for group, artifact in artifacts:
        is_close = group.startswith(maker) or f"{maker}-".startswith(f"{group}-")
        if (is_close or group in own_groups) and not is_own(artifact):
            return f"the dependency {artifact} may provide it"
    return ""
