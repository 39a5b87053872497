"""The bodies of functions are read without the parser."""

import ast
from pathlib import Path

import pytest

from anchors.languages.parse import parse_facts
from anchors.languages.python import facts as python_facts
from anchors.languages.python.flat import flattened
from anchors.languages.python.grammar import parse
from anchors.languages.python.skeleton import statements_of

NESTED = '''\
class Shop:
    async def open(self, hours=(
9, 17)):
        """Opens.
def not_a_function(): ..."""
        try:
            import fast
        except ImportError:
            from slow import (fast,
                              faster)
# def nor_this(): ...
        @wraps(fast)
        def inner(cart: Cart):
            x
            class Local:
                def method(self): ...
        if hours: import late
        return cart.total(")") + \\
1
        # Still inside.

    def close(self):
        from . import door
        door.shut()
    def short(self):
        go()
def tabs():
\tif x:
\t\treturn {
\t\t}
'''


def calls_in(body):
    source = f"def f(given: Given):\n    {body}\n    x.go()\n"
    return [call.name for call in parse_facts("python", source.encode()).calls][-1]


@pytest.mark.parametrize(
    ("body", "called"),
    [
        ("x = Cart()", "Cart.go"),
        ("x=shop.Cart(\n  a=')', b=[{1: 2}],\n)  # x = Other()", "shop.Cart.go"),
        ("x = await Cart()", "Cart.go"),
        ("x = \\\n Cart()", "Cart.go"),
        ("y = x = Cart()", "Cart.go"),
        ("x: Optional[Cart] = load()", "Cart.go"),
        ("x: 'Cart'  # later", "Cart.go"),
        ("if a == b: x = Cart()\n    else: x = Cart()", "Cart.go"),
        ("y = 1; x = Cart()", "Cart.go"),
        ("x = Cart(" + "(" * 40 + ")" * 41, "Cart.go"),
        ("x = Cart() + 1", ".go"),
        ("x = Cart()()", ".go"),
        ("x = Cart[0]", ".go"),
        ("x = not (a)", ".go"),
        ("x = Cart()\n    x = Other()", ".go"),
        ("a[i + 1], (b, *x) = Cart()", ".go"),
        ("a[x], b.x = Cart()", "x.go"),
        ("load(a,\n        x = Cart())", "x.go"),
        ('"""\n    x = Cart()\n    """', "x.go"),
        ("x *= Cart()", "x.go"),
        ("x == Cart()", "x.go"),
        ("y = lambda x=1: 0", ".go"),
    ],
)
def test_a_local_has_the_type_that_its_assignments_agree_on(body, called):
    assert calls_in(body) == called


def test_a_field_takes_the_type_of_what_it_is_given():
    source = b"""class A(Base):
    def __init__(self, pool: Pool, cache: Cache):
        cache = cache or None
        self.pool = pool
        self.cache = cache
        self.own = super().make()
        self.late: Late | None = None
    """
    assert dict(parse_facts("python", source).types) == {
        "A.pool": "Pool",
        "A.own": "super.make",
        "A.late": "Late",
    }


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_the_facts_are_those_of_a_whole_parse(monkeypatch, line_end):
    own = sorted(Path(python_facts.__file__).parent.glob("*.py"))
    texts = [NESTED, *(path.read_text(encoding="utf-8") for path in own)]
    sources = [text.replace("\n", line_end).encode() for text in texts]
    from_skeletons = [python_facts.read_facts(source) for source in sources]
    monkeypatch.setattr(python_facts, "statements_of", lambda source, _: parse(source).root_node)
    assert from_skeletons == [python_facts.read_facts(source) for source in sources]
    imported = [item.alias for item in from_skeletons[0].imports]
    assert imported == ["fast", "fast", "faster", "late", "door"]


def test_the_parser_is_spared_the_bodies():
    source = NESTED.replace("if hours: import late", "pass").encode()
    ast.parse(source)
    root = statements_of(source, flattened(source))
    assert not root.has_error
    assert "return_statement" not in str(root)


def test_hundreds_of_bodies_of_different_lengths_are_not_taken_for_deep_indents():
    source = "".join(f"def f{n}():\n    go()\n    return '{'x' * n}'\n" for n in range(400))
    facts = parse_facts("python", source.encode())
    assert len(facts.definitions) == len(facts.calls) == 400
