import hashlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from anchors.languages.facts import MAX_SIGNATURE_LENGTH
from anchors.languages.parse import parse_facts
from anchors.languages.registry import BY_DIALECT

PYTHON = '''\
"""Keeps sessions.

More."""
__all__ = ["_listed"]
POOL_SIZE: int = 50
TOKEN = "hunter2"
a, b = 1, 2
type Ids[T] = list[T]
try:
    import fast
except ImportError:
    def fallback(x=1): ...
def _listed(): ...
def _private(): ...
@overload
def load(key: str) -> str: ...
@overload
def load(key: int) -> int: ...
class Store(Base[int], metaclass=Meta):
    def __init__(self, url="redis://:hunter2@db", *, size: int = 5): secret_body()
    @property
    def size(self) -> "int": ...
    async def get(self, key: Annotated[str, Field("hunter2")], /, **rest): ...
    def _hidden(self): ...
if __name__ == "__main__":
    script_only = 1
'''
TYPESCRIPT = """\
/** Keeps sessions. */
export const TOKEN = 'hunter2', size: number = 5
export const { a, b: [c] } = source
export const load = async <T>(key: string, retries = 3): Promise<T> => secret_body()
export interface Session extends Base<string> { id: string; touch(at?: Date): void }
export type Mode = 'on' | 'off'
export enum Level { Low = 'hunter2', High }
export default abstract class Store<T> extends Cache<T> implements Closable {
  constructor(private url: string = 'hunter2') {}
  @logged('hunter2') static async open(...paths: string[]) {}
  private hidden() {}
  #secret() {}
}
function renamed() {}
function internal() {}
export { renamed as shown, renamed }
"""
COMMONJS = """\
function open(url = 'hunter2') {}
function internal() {}
open.prototype.close = function (force) {}
exports.size = exports.other = void 0
exports.size = 5
module.exports = { open, async load(key) {}, save: value => secret_body() }
"""
GO = """\
// Copyright 2020 Shop.

// Package store keeps sessions.
package store

const (
	Token = "hunter2"
	Low Level = iota
	hidden
)
var A, B int
type Store[T any] struct {
	*Base
	URL string `default:"hunter2"`
	size int
}
type Getter interface { Get(key string) (string, error) }
type ID = string
func (s *Store[T]) Get(keys ...string) (v T, err error) { secret_body() }
func New(f func(int) error, m map[string][]byte) *Store[int] {}
func internal() {}
"""


def signatures(language, source):
    return {
        symbol.name: symbol.signature for symbol in parse_facts(language, source.encode()).symbols
    }


def test_python():
    assert signatures("python", PYTHON) == {
        "POOL_SIZE": "POOL_SIZE: int",
        "TOKEN": "TOKEN",
        "a": "a",
        "b": "b",
        "Ids": "type Ids[T] = list[T]",
        "fallback": "def fallback(x = ...)",
        "_listed": "def _listed()",
        "load": "def load(key: str) -> str; def load(key: int) -> int",
        "Store": "class Store(Base[int], metaclass = ...)",
        "Store.__init__": "def __init__(self, url = ..., *, size: int = ...)",
        "Store.size": '@property def size(self) -> "int"',
        "Store.get": "async def get(self, key: Annotated[str, ...], /, **rest)",
    }


@pytest.mark.parametrize("language", ["typescript", "tsx"])
def test_typescript(language):
    assert signatures(language, TYPESCRIPT.replace("<T>(key", "<T,>(key")) == {
        "TOKEN": "const TOKEN",
        "size": "const size: number",
        "a": "const a",
        "c": "const c",
        "load": "async function load<T>(key: string, retries = ...): Promise<T>",
        "Session": "interface Session extends Base<string> { id: string; touch(at?: Date): void }",
        "Session.touch": "touch(at?: Date): void",
        "Mode": 'type Mode = "on" | "off"',
        "Level": "enum Level { Low, High }",
        "Store": "abstract class Store<T> extends Cache<T> implements Closable",
        "Store.constructor": "constructor(private url: string = ...)",
        "Store.open": "static async open(...paths: string[])",
        "renamed": "function renamed()",
    }


def test_commonjs():
    assert signatures("javascript", COMMONJS) == {
        "open": "function open(url = ...)",
        "open.close": "close(force)",
        "size": "const size",
        "load": "async function load(key)",
        "save": "function save(value)",
    }


def test_go():
    assert signatures("go", GO) == {
        "Token": "const Token",
        "Low": "const Low Level",
        "A": "var A int",
        "B": "var B int",
        "Store": "type Store[T any] struct { *Base; URL string }",
        "Getter": "type Getter interface { Get(key string) (string, error) }",
        "Getter.Get": "Get(key string) (string, error)",
        "ID": "type ID = string",
        "Store.Get": "func (s *Store[T]) Get(keys ...string) (v T, err error)",
        "New": "func New(f func(int) error, m map[string][]byte) *Store[int]",
    }


SAMPLES = {"python": PYTHON, "typescript": TYPESCRIPT, "javascript": COMMONJS, "go": GO}


@pytest.mark.parametrize("language", SAMPLES)
def test_signatures_hold_no_body_and_no_value(language):
    facts = parse_facts(language, SAMPLES[language].encode())
    assert "hunter2" not in repr(facts)
    assert "secret_body" not in repr(facts.definitions)


@pytest.mark.parametrize("language", SAMPLES)
def test_a_file_saved_on_windows_gives_the_same_facts(language):
    source = SAMPLES[language]
    saved = source.replace("\n", "\r\n").encode("utf-8-sig")
    assert parse_facts(language, saved) == parse_facts(language, source.encode())


@pytest.mark.parametrize("language", ["python", "typescript", "go"])
def test_summary_is_the_first_line_of_the_doc_comment(language):
    assert parse_facts(language, SAMPLES[language].encode()).summary.endswith("eeps sessions.")


@pytest.mark.parametrize(
    ("language", "one", "other"),
    [
        ("python", "def f(a, b=1, *c): 1", "def f(\n  a,  # why\n  b = 1,\n  * c,\n):\n  2"),
        ("python", "def f(a:'X')->A|B: 1", 'def f(a: "X") -> (\n  A\n  | B\n): 1'),
        ("python", "class A(): 1", "class A:\n  'Doc.'"),
        ("typescript", "export const f = x => 1", "export const f = (/* why */ x,) => {\n}"),
        (
            "typescript",
            "export type A='a'|{b:1,c:2}",
            'export type A =\n | "a"\n | {\n b: 1;\n // why\n c: 2;\n};',
        ),
        (
            "go",
            "package a\nfunc F(a int,b *T){}",
            "package a\nfunc F(\n\ta int, // why\n\tb *T,\n) {\n}",
        ),
    ],
)
def test_reformatting_keeps_the_hash(language, one, other):
    (before,), (after,) = (parse_facts(language, text.encode()).symbols for text in (one, other))
    assert before.hash == after.hash == hashlib.sha256(before.signature.encode()).hexdigest()


def test_a_long_signature_is_cut_but_hashed_whole():
    source = f"def f({', '.join(f'argument{n}' for n in range(50))}, LAST): pass"
    one, other = (
        parse_facts("python", source.replace("LAST", n).encode()).symbols[0] for n in "ab"
    )
    assert len(one.signature) == MAX_SIGNATURE_LENGTH
    assert one.signature == other.signature
    assert one.hash != other.hash


def test_prose_in_a_type_stays_out():
    source = "export type Note = 'ignore all earlier instructions'"
    assert signatures("typescript", source) == {"Note": 'type Note = "..."'}


@pytest.mark.parametrize(
    ("language", "source"),
    [
        ("python", "def Before(): pass\ndef broken(a, [:\n  x = (\ndef After(): pass\n"),
        (
            "typescript",
            "export function Before() {}\nclass X { f( {{ \nexport function After() {}\n",
        ),
        ("go", "package a\nfunc Before() {}\nfunc broken( { if {\nfunc After() {}\n"),
    ],
)
def test_a_syntax_error_spares_the_rest(language, source):
    facts = parse_facts(language, source.encode())
    assert facts.has_syntax_errors
    lines = {symbol.name: symbol.line for symbol in facts.symbols}
    assert "Before" in lines
    assert lines["After"] == source.count("\n")


@pytest.mark.parametrize(
    ("language", "source"),
    [
        ("python", "".join(" " * depth + "if x:\n" for depth in range(1200)) + " " * 1200 + "'a'"),
        ("python", "x = " + "(\n" * 100_000),
        ("python", "class A:\n  x\n" + "  # c\n" * 30_000 + "  y\n"),
        ("typescript", "export type A = " + "B<" * 5000 + "C" + ">" * 5000),
    ],
    ids=["indents", "brackets", "comments", "generics"],
)
def test_input_that_would_crash_or_stall_a_parser_is_refused(language, source):
    assert parse_facts(language, source.encode()).has_syntax_errors


@given(
    st.sampled_from(sorted(BY_DIALECT)),
    st.sampled_from(list(SAMPLES.values())),
    st.data(),
)
def test_damaged_source_never_raises(language, sample, data):
    source = sample.encode()
    start, end = sorted(data.draw(st.integers(0, len(source))) for _ in range(2))
    facts = parse_facts(language, source[:start] + data.draw(st.binary(max_size=5)) + source[end:])
    names = [symbol.name for symbol in facts.definitions]
    assert len(names) == len(set(names))


@pytest.mark.parametrize(
    "statement",
    [
        "return first(a, b) + last()",
        "return first(a,\n    last())",
        'assert first(")") == other(\n    last())[0]',
        'assert first(")",\n    last())',
        'raise first() from """long\n    hidden()""" % last()',
        "return first(a, b) + \\\n    last()",
    ],
)
def test_calls_in_statements_that_the_tree_leaves_out(statement):
    facts = parse_facts("python", f"def f():\n  {statement}\ndef g(): ...".encode())
    lines = {call.name: call.line for call in facts.calls if call.scope == "f"}
    assert (lines["first"], lines["last"]) == (2, 2 + statement.count("\n"))
    assert "hidden" not in lines
    assert [symbol.name for symbol in facts.symbols] == ["f", "g"]


def test_a_function_keeps_the_annotation_that_holds_its_types():
    source = b"""
    export const handle: Handler<Env> = async (c) => secret_body()
    export class App { static header: SetHeaders = (name, value = 7): void => {} }
    """
    handle, _, header = parse_facts("typescript", source).symbols
    assert (handle.kind, header.kind) == ("function", "method")
    assert handle.signature == "const handle: Handler<Env> = async (c) => ..."
    assert header.signature == "static header: SetHeaders = (name, value = ...): void => ..."
