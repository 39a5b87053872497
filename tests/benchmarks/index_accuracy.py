"""The index's exported symbols and internal imports, against tools that share no code with it.

python -m tests.benchmarks.index_accuracy [--typescript FOLDER] [--go PROGRAM] REPOSITORY...

Python: `ast` and grimp. TypeScript and JavaScript: the compiler. Go: `go doc` and `go list`.
Java: javac, with no class path, so only the repository's own classes are resolved.
Files that the index skips as generated or vendored are left out on both sides, and counted.
"""

import argparse
import ast
import json
import os
import re
import subprocess
import sys
from pathlib import Path
from posixpath import dirname

import grimp

from anchors.graph.graph import open_graph
from anchors.index.contents import language_of
from anchors.index.index import open_index
from anchors.languages.ecmascript.dialects import DIALECTS
from anchors.languages.registry import BY_DIALECT

EXAMPLES = 5
GO_DECLARATION = re.compile(r"(?:func (?:\(\w* ?\*?(\w+)[^)]*\) )?|type |var |const )([A-Z]\w*)")
GO_OFFLINE = {"GOPROXY": "off", "GOTOOLCHAIN": "local", "CGO_ENABLED": "0"}


def report(title, expected, found):
    both = len(expected & found)
    recall, precision = both / max(len(expected), 1), both / max(len(found), 1)
    print(f"  {title}: {len(expected):,} expected, recall {recall:.2%}, precision {precision:.2%}")
    for label, difference in ("missed", expected - found), ("extra", found - expected):
        for example in sorted(difference)[:EXAMPLES]:
            print(f"    {label}: {' '.join(example)}")


def exported(index, paths):
    return {(path, symbol.name) for path in paths for symbol in index.facts(path).symbols}


def python_names(statements, owner=""):
    for node in statements:
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            if not node.name.startswith("_") or (owner and re.fullmatch("__.+__", node.name)):
                yield owner + node.name
                if isinstance(node, ast.ClassDef):
                    yield from python_names(node.body, f"{owner}{node.name}.")
        elif isinstance(node, ast.Assign | ast.AnnAssign) and not owner:
            for target in getattr(node, "targets", None) or [node.target]:
                names = (part for part in ast.walk(target) if isinstance(part, ast.Name))
                yield from (n.id for n in names if isinstance(n.ctx, ast.Store) and n.id[0] != "_")
        elif isinstance(node, ast.Try | ast.With | ast.ExceptHandler) or (
            isinstance(node, ast.If) and "__main__" not in ast.unparse(node.test)
        ):
            yield from python_names(ast.iter_child_nodes(node), owner)


def check_python(graph, paths, _):
    root = graph.index.root
    trees = ((path, ast.parse((root / path).read_bytes())) for path in paths)
    symbols = {(path, name) for path, tree in trees for name in python_names(tree.body)}
    report("symbols (ast)", symbols, exported(graph.index, paths))
    source = root / "src" if (root / "src").is_dir() else root
    sys.path.insert(0, str(source))
    packages = [file.parent.name for file in source.glob("*/__init__.py")]
    modules = grimp.build_graph(*packages, cache_dir=None)
    files = {}
    for module in modules.modules:
        stem = source.joinpath(*module.split(".")).relative_to(root)
        for path in {f"{stem}.py", f"{stem}/__init__.py"}.intersection(paths):
            files[module] = path
    expected = {
        (path, files[imported])
        for module, path in files.items()
        for imported in modules.find_modules_directly_imported_by(module)
        if imported in files and imported != module
    }
    known = set(files.values())
    found = {(path, target) for path in known for target in graph.imports(path) if target in known}
    report("imports (grimp)", expected, found)


def check_typescript(graph, paths, options):
    index, script = graph.index, Path(__file__).with_name("index_typescript.cjs")
    command = ["node", script, options.typescript.resolve()]
    output = subprocess.check_output(command, cwd=index.root, input=json.dumps(paths), text=True)
    answer = json.loads(output)
    names = exported(index, paths)
    found = {
        (p, public) for p in paths for public, own in index.facts(p).exports if (p, own) in names
    }
    report("symbols (tsc)", set(map(tuple, answer["symbols"])), found)
    expected = {(a, b) for a, b in answer["imports"] if b in index.files and a != b}
    report("imports (tsc)", expected, {(p, target) for p in paths for target in graph.imports(p)})


def go_names(documentation):
    in_group = False
    for row in documentation.splitlines():
        in_group = row in ("const (", "var (") or (in_group and row != ")")
        if match := GO_DECLARATION.match(row):
            yield ".".join(filter(None, match.groups()))
        elif in_group and (match := re.match(r"\t([A-Z]\w*)", row)):
            yield match[1]


def check_go(graph, paths, options):
    index = graph.index

    def go(*arguments):
        programs = f"{Path(options.go).parent}{os.pathsep}{os.environ['PATH']}"
        environment = os.environ | GO_OFFLINE | {"PATH": programs}
        command = [options.go, *arguments]
        # It complains of every outside module, and needs none of them.
        done = subprocess.run(command, cwd=index.root, env=environment, capture_output=True)
        assert done.returncode == 0, done.stderr.decode()
        return done.stdout.decode()

    listing = go("list", "-e", "-json", "./...")
    packages = json.loads("[" + listing.replace("}\n{", "},{") + "]")
    folders = {p["ImportPath"]: os.path.relpath(p["Dir"], index.root) for p in packages}
    symbols, found_symbols, imports, found_imports = set(), set(), set(), set()
    for package in packages:
        folder = folders[package["ImportPath"]]
        files = {
            key: [os.path.normpath(f"{folder}/{name}") for name in package.get(key, [])]
            for key in ("GoFiles", "TestGoFiles", "XTestGoFiles")
        }
        if files["GoFiles"] and set(files["GoFiles"]) <= set(paths):
            symbols |= {(folder, name) for name in go_names(go("doc", "-all", f"./{folder}"))}
            # `go doc` shows an interface's methods inside it, and no method of a private type.
            for path in files["GoFiles"]:
                visible = [s for s in index.facts(path).symbols if s.name[0].isupper()]
                found_symbols |= {
                    (folder, s.name)
                    for s in visible
                    if s.kind != "method" or s.declaration.startswith("func ")
                }
        for key, sources in files.items():
            imported = package.get(key.replace("GoFiles", "Imports"), [])
            imports |= {(folder, key, folders[name]) for name in imported if name in folders}
            found_imports |= {
                (folder, key, dirname(t) or ".") for p in sources for t in graph.imports(p)
            }
    indexed = {dirname(path) or "." for path in paths}
    report("symbols (go doc)", symbols, found_symbols)
    report("imports (go list)", {edge for edge in imports if edge[2] in indexed}, found_imports)


def check_java(graph, paths, _):
    index, program = graph.index, Path(__file__).with_name("IndexJava.java")
    command = ["java", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", program]
    output = subprocess.check_output(command, cwd=index.root, input="\n".join(paths), text=True)
    rows = [row.split("\t") for row in output.splitlines()]
    symbols, imports, uses = (
        {(path, other) for kind, path, other in rows if kind == wanted and path != other}
        for wanted in ("symbol", "import", "use")
    )
    report("symbols (javac)", symbols, exported(index, paths))
    report("imports (javac)", imports, {(p, target) for p in paths for target in graph.imports(p)})
    # A class of the same package needs no import.
    edges = {(p, edge.target) for p in paths for edge in graph.edges_from(p) if edge.target != p}
    known = set(paths)
    report("files used (javac)", imports | uses, {edge for edge in edges if edge[1] in known})


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", nargs="+", type=Path)
    parser.add_argument("--typescript", type=Path, help="node_modules/typescript")
    parser.add_argument("--go", default="go")
    options = parser.parse_args()
    checks = {check_python: {"python"}, check_typescript: set(DIALECTS), check_go: {"go"}}
    checks[check_java] = {"java"}
    for repository in options.repositories:
        with open_index(repository) as index:
            graph = open_graph(index)
            skipped = sum(language_of(path) in BY_DIALECT for path in index.skipped_paths)
            print(
                f"{repository.name}: {skipped} source files skipped; unresolved {graph.unresolved}"
            )
            sources = {
                check: [file.path for file in index.files.values() if file.language in languages]
                for check, languages in checks.items()
            }
            check = max(sources, key=lambda check: len(sources[check]))
            check(graph, sources[check], options)


if __name__ == "__main__":
    main()
