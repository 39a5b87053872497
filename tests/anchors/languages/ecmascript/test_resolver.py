import json

import pytest


def options(**compiler_options):
    return json.dumps({"compilerOptions": compiler_options})


# The module that app/main.ts imports, the file that it means, and the other files.
ECMASCRIPT = {
    "compiled name": ("../lib/db.js", "lib/db.ts", {}),
    "folder": ("..", "index.tsx", {}),
    "json": ("./data.json", "app/data.json", {}),
    "jsconfig alias": ("@/db", "src/db.js", {"jsconfig.json": options(paths={"@/*": ["./src/*"]})}),
    "baseUrl": ("lib/db", "src/lib/db.ts", {"tsconfig.json": options(baseUrl="src")}),
    "longest alias": (
        "@/x/db",
        "b/db.ts",
        {
            "tsconfig.json": options(paths={"@/*": ["a/*"], "@/x/*": ["no/*", "b/*"]}),
            "a/x/db.ts": "",
        },
    ),
    "extends, as people save it": (
        "~db",
        "config/db.ts",
        {
            "app/tsconfig.json": '\ufeff{\r\n// why\r\n"extends": ["../config/base",], /* x */}',
            "config/base.json": '{"extends": "../app/tsconfig.json",'
            ' "compilerOptions": {"paths": {"~db": ["./db"]}}}',
        },
    ),
    "extends a workspace": (
        "@/db",
        "app/src/db.ts",
        {
            "app/tsconfig.json": '{"extends": "@shop/config/base.json"}',
            "config/package.json": '{"name": "@shop/config"}',
            "config/base.json": options(paths={"@/*": ["${configDir}/src/*"]}),
        },
    ),
    "referenced config": (
        "@/db",
        "src/db.ts",
        {
            "tsconfig.json": '{"references": [{"path": "./tsconfig.app.json"}]}',
            "tsconfig.app.json": options(paths={"@/*": ["src/*"]}),
        },
    ),
    "workspace main": (
        "@shop/db",
        "packages/db/src/main.ts",
        {"packages/db/package.json": '{"name": "@shop/db", "main": "dist/main.js"}'},
    ),
    "workspace exports": (
        "db/pool",
        "db/source/pool.ts",
        {"db/package.json": '{"name": "db", "exports": {"./*": {"import": "./source/*.ts"}}}'},
    ),
    "package imports": (
        "#db",
        "lib/db.js",
        {"package.json": '{"imports": {"#db": "./lib/db.js"}}'},
    ),
}


@pytest.mark.parametrize("case", ECMASCRIPT)
def test_ecmascript(graph_of, case):
    module, target, others = ECMASCRIPT[case]
    graph = graph_of({"app/main.ts": f"import x from '{module}'", target: "", **others})
    assert graph.imports("app/main.ts") == [target]


@pytest.mark.parametrize(
    "source",
    [
        "import './db'",
        "import type { A } from './db'",
        "import db = require('./db')",
        "export * as db from './db'",
        "const { a } = require('./db')",
        "function f() { return import('./db') }",
        "type A = import('./db').A",
    ],
)
def test_every_way_to_import(graph_of, source):
    assert graph_of({"main.ts": source, "db.ts": ""}).imports("main.ts") == ["db.ts"]


@pytest.mark.parametrize(
    "manifest",
    [
        "{broken",
        "[]",
        '{"name": 1, "extends": {}, "exports": 3, "compilerOptions": {"paths": [], "baseUrl": 1}}',
    ],
)
def test_a_broken_manifest_spoils_nothing_else(graph_of, manifest):
    manifests = dict.fromkeys(["tsconfig.json", "package.json"], manifest)
    graph = graph_of({"a.ts": "import './b'; import 'c'", "b.ts": "", **manifests})
    assert graph.imports("a.ts") == ["b.ts"]
