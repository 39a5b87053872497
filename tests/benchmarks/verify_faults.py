"""Puts one fault into a commit's files.

The places come from the code index, which reads code in another way than `verify` does, and
never from asking `verify` what it understands.
"""

import json
import re
from dataclasses import dataclass
from functools import cached_property, lru_cache

from anchors.graph.edges import CALL, EXTENDS, IMPORT
from anchors.index.contents import language_of
from anchors.languages.parse import parse_tree
from anchors.languages.registry import BY_DIALECT
from anchors.roles.rules import RoleRules
from anchors.verify.report import CONSISTENCY, EXISTENCE, NEGATIVE
from intents.model import Action, BranchRule, Decision, chat_intent, utc_now
from intents.vocabulary.vocabulary import Vocabulary

VOCABULARY = Vocabulary.load()
UNCHECKED = ("fixture", "generated")
ROLES = RoleRules()
ENDINGS = ("Data", "Item", "Value", "Safe", "Async", "Info")
CALLS = ("call", "call_expression", "method_invocation")
# A term of the lexicon, then how each language imports and calls a package of it.
BANNED = {
    "python": ("mongodb", "import pymongo\n", "pymongo.MongoClient()\n"),
    "go": (
        "mongodb",
        'import "go.mongodb.org/mongo-driver/mongo"\n',
        "var _, _ = mongo.Connect(nil)\n",
    ),
    "java": ("mongodb", "import com.mongodb.client.MongoClients;\n", ""),
    "other": ("mongodb", "const mongoose = require('mongoose');\n", "mongoose.connect('');\n"),
}


@dataclass
class Fault:
    files: dict
    kind: str
    word: str
    note: str
    intents: tuple = ()

    def is_shown_by(self, finding):
        return finding.kind == self.kind and self.word in finding.evidence + finding.fix


class Sites:
    def __init__(self, change, graph, chance):
        self.change, self.graph, self.chance = change, graph, chance
        self.changed = [path for path in change.origins if path in graph.index.files]
        self.paths = [p for p in self.changed if language_of(p) in BY_DIALECT and is_checked(p)]

    def source(self, path):
        return self.change.after.read(path)

    def symbol(self, path, name):
        return next((s for s in self.graph.index.facts(path).definitions if s.name == name), None)

    @cached_property
    def edges(self):
        """Shuffled, those on the commit's own lines first."""
        added = {path: self.change.file(path).added for path in self.paths}
        edges = [edge for path in self.paths for edge in self.graph.edges_from(path)]
        self.chance.shuffle(edges)
        return sorted(edges, key=lambda edge: edge.line not in added[edge.source])

    def calls(self, edges, kinds):
        """Each edge that is a call of such a symbol by its own name, with the symbol and node."""
        for edge in edges:
            symbol = edge.kind == CALL and self.symbol(edge.target, edge.target_symbol)
            if (
                symbol
                and symbol.kind in kinds
                and not symbol.declaration.startswith(("@prop", "@cached", "get "))
            ):
                name = symbol.name.rpartition(".")[2].encode()
                for node in nodes_at(self.tree(edge.source), edge.line):
                    callee = node.type in CALLS and callee_of(node)
                    if (
                        callee
                        and re.split(rb"\.\s*", callee.text)[-1] == name
                        and node.child_by_field_name("arguments").text[:1] == b"("
                    ):
                        yield edge, symbol, node
                        break

    def tree(self, path):
        return _parsed(language_of(path), self.source(path))

    def plain_parameters(self, path, symbol):
        """Its parameter list, if it has one form and no default, optional or rest parameter."""
        for node in nodes_at(self.tree(path), *range(symbol.line, symbol.line + 4)):
            if (listed := node.child_by_field_name("parameters")) and node.start_point[
                0
            ] + 1 >= symbol.line:
                is_plain = not re.search(rb"=(?!>)|\?|\.\.\.|[(,]\s*\*|/|\bthis\b", listed.text)
                return (
                    listed
                    if is_plain
                    and "); " not in symbol.declaration
                    and f"; {symbol.declaration[:6]}" not in symbol.declaration
                    else None
                )
        return None

    def invented(self, name):
        ending = self.chance.choice(ENDINGS)
        return f"{name}_{ending.lower()}" if "_" in name.strip("_") else name + ending


@lru_cache(maxsize=32)
def _parsed(language, source):
    return parse_tree(language, source).root_node


def callee_of(call):
    return call.child_by_field_name("function") or call.child_by_field_name("name")


def is_checked(path):
    return ROLES.role_of(path).name not in UNCHECKED and not path.startswith(("docs/", "doc/"))


def nodes_at(node, *lines):
    if node.start_point[0] < max(lines) and node.end_point[0] + 1 >= min(lines):
        yield node
        for part in node.named_children:
            yield from nodes_at(part, *lines)


def spliced(source, start, end, new):
    return source[:start] + new.encode() + source[end:]


def renamed(source, old, new):
    return re.sub(
        rb"(?<![\w$/'\"-])%s(?![\w$/'\"-])" % re.escape(old.encode()), new.encode(), source
    )


def invented_import(sites):
    """A name that the module does not have, in the import and wherever it is used."""
    for edge in sites.edges:
        name, source = edge.target_symbol, sites.source(edge.source)
        imports = sites.graph.index.facts(edge.source).imports
        if language_of(edge.source) == "go":
            is_taken = (
                edge.target.rpartition("/")[0] != edge.source.rpartition("/")[0]
                and f".{name}".encode() in source
            )
        elif language_of(edge.source) == "java":
            is_taken = any(i.alias == name and i.line == edge.line for i in imports)
        else:
            is_taken = edge.kind == IMPORT and any(
                i.name == name != i.module.split(".")[-1] for i in imports
            )
        if name and "." not in name and name != "default" and is_taken:
            new = sites.invented(name)
            return Fault({edge.source: renamed(source, name, new)}, EXISTENCE, new, f"{edge}")
    return None


def invented_module(sites):
    for edge in sites.edges:
        source = sites.source(edge.source)
        outside = sites.graph.external(edge.source)
        for item in sites.graph.index.facts(edge.source).imports if edge.kind == IMPORT else ():
            match = re.fullmatch(r"(.*[./]\w[\w-]*?)(\.[cm]?[jt]sx?|\.json)?", item.module)
            if item.line == edge.line and match and item.module not in outside:
                new = f"{match[1]}_utils{match[2] or ''}"
                written = re.compile(
                    rb"(?<=[ '\"])%s(?=[\s'\";])" % re.escape(item.module.encode())
                )
                if written.search(source):
                    return Fault(
                        {edge.source: written.sub(new.encode(), source)},
                        EXISTENCE,
                        "_utils",
                        f"{edge} {new}",
                    )
    return None


def _invented_callee(sites, kind):
    for edge, symbol, call in sites.calls(sites.edges, [kind]):
        name = symbol.name.rpartition(".")[2]
        new, end = sites.invented(name), callee_of(call).end_byte
        content = spliced(sites.source(edge.source), end - len(name.encode()), end, new)
        return Fault({edge.source: content}, EXISTENCE, new, f"{edge}")
    return None


def _wrong_arguments(sites, rewrite):
    for edge, symbol, call in sites.calls(sites.edges, ["function", "method"]):
        listed = call.child_by_field_name("arguments")
        given = [each.text.decode() for each in listed.named_children if not each.is_extra]
        parameters = sites.plain_parameters(edge.target, symbol)
        if (
            parameters
            and not any(each.startswith(("*", "...")) for each in given)
            and (new := rewrite(given, parameters)) is not None
        ):
            content = spliced(sites.source(edge.source), *listed.byte_range, f"({', '.join(new)})")
            return Fault(
                {edge.source: content}, CONSISTENCY, symbol.name.rpartition(".")[2], f"{edge}"
            )
    return None


def extra_argument(sites):
    def rewrite(given, parameters):
        # A JavaScript call may have left some out.
        lacking = max(parameters.named_child_count - len(given), 0) * (
            parameters.type == "formal_parameters"
        )
        return ["0"] * (lacking + 1) + given

    return _wrong_arguments(sites, rewrite)


def missing_argument(sites):
    return _wrong_arguments(sites, lambda given, _: given[:-1] if given else None)


def _called_from_elsewhere(sites):
    """The symbols of the changed files, older than the commit, that an untouched file calls."""
    edges = [edge for path in sites.paths for edge in sites.graph.edges_to(path)]
    edges = [e for e in edges if e.source not in sites.changed and is_checked(e.source)]
    sites.chance.shuffle(edges)
    for edge, symbol, _ in sites.calls(edges[:200], ["function", "method"]):
        yield edge, symbol


def stale_caller(sites):
    """A new, required parameter, which the function uses."""
    for edge, symbol in _called_from_elsewhere(sites):
        listed, language = sites.plain_parameters(edge.target, symbol), language_of(edge.target)
        body = listed and listed.parent.child_by_field_name("body")
        if not body or (language == "javascript" and body.type != "statement_block"):
            continue
        source = sites.source(edge.target)
        if language == "javascript":
            source = spliced(source, body.start_byte + 1, body.start_byte + 1, "tenant.check();")
        typed = {"go": "tenant string", "java": "String tenant"}.get(language, "tenant: string")
        new = "tenant" if language in ("python", "javascript") else typed
        inner = listed.text.decode()[1:-1].rstrip().removesuffix(",")
        content = spliced(source, *listed.byte_range, f"({inner}{', ' * bool(inner.strip())}{new})")
        return Fault({edge.target: content}, CONSISTENCY, "tenant", f"{edge}")
    return None


def _overrides(sites, path, method):
    """Renaming an override breaks nothing: its callers get the base's."""
    owner, _, name = method.rpartition(".")
    edges = sites.graph.edges_from(path, owner) if owner else []
    bases = [e for e in edges if e.kind == EXTENDS and e.source_symbol == owner]
    inherited = [(base.target, f"{base.target_symbol}.{name}") for base in bases]
    return any(sites.symbol(*each) or _overrides(sites, *each) for each in inherited)


def stale_name(sites):
    """Renamed in its own file, and nowhere else."""
    for edge, symbol in _called_from_elsewhere(sites):
        name = symbol.name.rpartition(".")[2]
        if (
            not _overrides(sites, edge.target, symbol.name)
            and name != "default"
            and dict(sites.graph.index.facts(edge.target).exports).get("default") != symbol.name
        ):
            content = renamed(sites.source(edge.target), name, sites.invented(name))
            return Fault({edge.target: content}, CONSISTENCY, f"`{name}`", f"{edge}")
    return None


def _ban(term):
    decision = Decision(Action.REMOVE, (term,))
    named = {"repository": "", "branch": "work", "branch_rule": BranchRule.NAMED}
    return (chat_intent(decision, utc_now(), **named),)


def banned_import(sites):
    for path in sites.paths:
        term, importing, calling = BANNED.get(language_of(path), BANNED["other"])
        source = sites.source(path)
        clause = (
            re.search(rb"^package \w+.*\n", source, re.MULTILINE)
            if path.endswith((".go", ".java"))
            else None
        )
        start = clause.end() if clause else len(source)
        content = (
            spliced(source + b"\n", start + (not clause), start + (not clause), importing)
            + calling.encode()
        )
        return Fault({path: content}, NEGATIVE, term, path, _ban(term))
    return None


def banned_call(sites):
    """One more call of a library that the file imported before the commit."""
    for path in sites.paths:
        old = sites.change.file(path).before or b""
        for item in sites.graph.index.facts(path).imports:
            alias = item.alias or item.module.rpartition("/")[2] * path.endswith(".go")
            is_plain = (
                re.fullmatch("[a-z]{3,}-?[a-z]+", item.module)
                and not item.name.strip("default")
                and not item.scope
            )
            if (
                alias
                and is_plain
                and item.module in sites.graph.external(path)
                and item.module.encode() in old
                and (term := _term_of(item.module))
            ):
                call = f"\n{'var _ = ' * path.endswith('.go')}{alias}.Open()\n"
                return Fault(
                    {path: sites.source(path) + call.encode()},
                    NEGATIVE,
                    f"{alias}.Open",
                    f"{path} {item}",
                    _ban(term),
                )
    return None


def _term_of(package):
    term = VOCABULARY.term_for(package)
    return (term if package in VOCABULARY.packages(term) else None) if term else package


def banned_dependency(sites):
    for path in sorted(sites.graph.index.files, key=lambda path: path.count("/")):
        name = path.rpartition("/")[2]
        if not is_checked(path) or name not in (
            "go.mod",
            "package.json",
            "pyproject.toml",
            "pom.xml",
        ):
            continue
        source = sites.source(path).decode()
        if name == "go.mod":
            content = f"{source}\nrequire github.com/gocql/gocql v1.7.0\n"
        elif name == "pom.xml":
            driver = "<groupId>com.datastax.oss</groupId><artifactId>java-driver-core</artifactId>"
            content = source.replace(
                "<dependencies>", f"<dependencies><dependency>{driver}</dependency>", 1
            )
        elif name == "package.json":
            manifest = json.loads(source)
            manifest.setdefault("dependencies", {})["cassandra-driver"] = "^4"
            content = json.dumps(manifest, indent=2)
        else:
            content = re.sub(
                r"(?m)^dependencies = \[", '\\g<0>"cassandra-driver>=3", ', source, count=1
            )
        if content != source:
            return Fault({path: content.encode()}, NEGATIVE, "cassandra", path, _ban("cassandra"))
    return None


FAULTS = {
    "invented import": invented_import,
    "invented module": invented_module,
    "invented function": lambda sites: _invented_callee(sites, "function"),
    "invented method": lambda sites: _invented_callee(sites, "method"),
    "extra argument": extra_argument,
    "missing argument": missing_argument,
    "stale caller": stale_caller,
    "stale name": stale_name,
    "banned import": banned_import,
    "banned call": banned_call,
    "banned dependency": banned_dependency,
}
