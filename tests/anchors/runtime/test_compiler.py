import json
import re
from pathlib import Path

import pytest

ERASABLE = """
export interface Shape { side?: number }
export type Id = string
export declare const injected: number
export declare class Outside {}
export const enum Level { Low }
export enum Colour { Red }
export namespace Types { export interface Inner {} }
export namespace Levels { export const enum Inner { A } }
export namespace Values { export const one = 1 }
export function parse(text: string): number
export function parse(text: unknown) { return 1 }
export const [left, right] = [1, 2]
export abstract class Account {
  declare injectedLater: string
  abstract kind: string
  balance = 0
  nickname?: string
  owner!: string
  constructor(readonly id: number, public note?: string, unrelated?: number) {}
}
"""
WHAT_RUNS = """
const compiled = require(process.argv[1])
console.log(JSON.stringify([Object.keys(compiled), Object.keys(new compiled.Account(1))]))
"""
COMPILERS = pytest.mark.parametrize("package", ["typescript", "typescript-5"])
# Checking the standard library is most of a small compilation.
BARE = {"noCheck": True, "types": [], "outDir": "out", "module": "commonjs"}


def config(options=None, **rest):
    return json.dumps({"compilerOptions": options or {}, **rest})


@COMPILERS
@pytest.mark.parametrize(
    "options", [{"target": "es2021"}, {"target": "ES2022", "isolatedModules": True}]
)
def test_what_is_marked_as_kept_is_what_the_compiler_leaves(
    repository, node, view, package, options
):
    node.install(repository, typescript=package)
    repository.write({"a.ts": ERASABLE, "tsconfig.json": config(BARE | options | {"lib": ["es5"]})})
    node.tool(f"{package}/bin/tsc")
    exported, fields = json.loads(node.run("-e", WHAT_RUNS, repository.path / "out" / "a.js"))

    declared = {each["name"]: each for each in view("a.ts")["files"][0]["declarations"]}

    kept = {name for name, each in declared.items() if each["runtime"] == "kept"}
    assert {name for name in kept if "." not in name} == set(exported)
    members = declared["Account"]["fields"]
    assert {each["name"] for each in members if each["runtime"] == "kept"} == set(fields)
    assert declared["Shape"]["fields"] == [{"name": "side", "optional": True, "runtime": "erased"}]


@COMPILERS
@pytest.mark.parametrize("options", [{}, {"module": "node20"}])
def test_the_default_target_and_libraries_are_the_compilers(
    repository, node, view, package, options
):
    node.install(repository, typescript=package)
    repository.write({"a.ts": "", "tsconfig.json": config(options)})
    listed = map(Path, node.tool(f"{package}/bin/tsc", "--listFilesOnly").splitlines())
    (default,) = (path for path in listed if re.fullmatch(r"lib(\.\w+\.full)?\.d\.ts", path.name))
    libraries = re.findall(r'reference lib="(.*?)"', default.read_text())

    (file,) = view("a.ts")["files"]

    assert (file["target"], set(file["lib"])) == (libraries[0], set(libraries))


def test_extends_is_followed_as_the_compiler_follows_it(repository, node, view):
    node.install(repository, typescript="typescript")
    shared = config({"target": "es2019", "lib": ["ES2020", "DOM"]})
    repository.write(
        {
            "node_modules/@acme/config/tsconfig.json": shared,
            "base.json": '\ufeff{ // ours\r\n "compilerOptions": { "target": "ES2017", },\r\n}',
            "app/tsconfig.json": config(extends=["@acme/config/tsconfig.json", "../base"]),
            "app/a.ts": "",
        }
    )
    shown = json.loads(node.tool("typescript/bin/tsc", "-p", "app", "--showConfig"))

    (file,) = view("app")["files"]

    assert (file["target"], file["lib"]) == ("es2017", ["es2020", "dom"])
    assert (file["target"], file["lib"]) == tuple(
        map(shown["compilerOptions"].get, ("target", "lib"))
    )


def test_a_file_gets_the_referenced_config_that_includes_it(repository, view):
    references = [{"path": "./tsconfig.app.json"}, {"path": "./tsconfig.node.json"}]
    repository.write(
        {
            "tsconfig.json": config(files=[], references=references),
            "tsconfig.app.json": config({"target": "ES6"}, include=["src/**/*"]),
            "tsconfig.node.json": config({"target": "es2023"}, include=["*.config.ts"]),
            "src/a.ts": "",
            "vite.config.ts": "",
        }
    )

    found = {file["file"]: (file["tsconfig"], file["target"]) for file in view(".")["files"]}

    assert found == {
        "src/a.ts": ("tsconfig.app.json", "es2015"),
        "vite.config.ts": ("tsconfig.node.json", "es2023"),
    }


@pytest.mark.parametrize(("wanted", "target"), [("~4.9.5", "es3"), ("^6.0.3", "es2025")])
def test_without_packages_the_manifest_gives_the_version(repository, anchors, wanted, target):
    manifest = json.dumps({"devDependencies": {"typescript": wanted}})
    extending = config(extends="@tsconfig/strictest")
    repository.write({"package.json": manifest, "tsconfig.json": extending, "a.ts": ""})

    result = anchors("runtime", "a.ts")

    assert f"target {target};" in result.stdout
    assert "@tsconfig/strictest was not found" in result.stderr


@pytest.mark.parametrize(
    ("content", "path", "cause"),
    [
        ('{"compilerOptions": {"target": ', "a.ts", "tsconfig.json is not valid JSON"),
        (config(extends="./tsconfig.json"), "a.ts", "extends itself"),
        ("{}", "tsconfig.json", "no TypeScript file"),
        ("{}", "b.ts", "not an indexed file"),
    ],
)
def test_bad_input_is_named(repository, anchors, content, path, cause):
    repository.write({"tsconfig.json": content, "a.ts": ""})

    assert cause in anchors("runtime", path, exit_code=2).stderr


def test_a_config_saved_as_utf_16_is_read(repository, anchors):
    repository.write({"tsconfig.json": config({"target": "es2020"}).encode("utf-16"), "a.ts": ""})

    assert "target es2020;" in anchors("runtime", "a.ts").stdout
