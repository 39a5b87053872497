import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from anchors.languages.parse import parse_facts
from anchors.languages.registry import BY_DIALECT
from anchors.roles.rules import RoleRules, hints_about
from tests.anchors.languages.java.shop import CONTROLLER, FILES, ORDER, SERVICE

SOURCE = """package a.b;
@Service("SECRET") public abstract class Box<T extends Number & Cloneable> extends Base {
    static final String KEY = "SECRET";
    protected int size = 7654321;
    private Box(int size) {}
    Box() {}
    @Override @Get(path = ")SECRET", by = @By(')')) /* SECRET */
    public <R> Map<String, List<? extends R>> all(@Named("SECRET") int[] ids, T... more)
        throws IOException { return null; }
    private static class Hidden { public void run() {} }
    @interface Mark { String value() default "SECRET"; }
}
"""


def facts_of(source):
    return parse_facts("java", source.encode())


def signatures(source):
    return {symbol.name: symbol.declaration for symbol in facts_of(source).symbols}


def test_signatures_hold_no_values_and_nothing_private():
    assert signatures(SOURCE) == {
        "Box": "@Service public abstract class Box<T extends Number & Cloneable> extends Base"
        " { protected int size }",
        "Box.KEY": "static final String KEY",
        "Box.Box": "private Box(int size); Box()",
        "Box.all": "@Get public <R> Map<String, List<? extends R>>"
        " all(@Named int[] ids, T... more) throws IOException",
        "Box.Mark": "@interface Mark",
        "Box.Mark.value": "String value()",
    }


def test_a_type_shows_what_others_can_get_from_it():
    assert signatures(FILES[ORDER]) == {
        "Order": "@Data @Builder @AllArgsConstructor public class Order implements"
        " java.io.Serializable { Long id; boolean isPaid; Line line }",
        "Order.State": "public enum State { OPEN, SHIPPED }",
        "Order.Line": "public record Line(String sku, int count)",
    }
    assert facts_of(FILES[SERVICE]).summary == "Places orders."


@settings(max_examples=25, derandomize=True)
@given(st.randoms(use_true_random=False))
def test_layout_and_comments_change_no_signature(chance):
    gaps = [" ", "\r\n\t", " /* (, */ ", " // @X(\n"]
    plain = SOURCE.replace("/* SECRET */", "").replace("<", " < ").replace(",", " , ")
    assert signatures("".join(w + chance.choice(gaps) for w in plain.split())) == signatures(SOURCE)


@settings(max_examples=60, derandomize=True)
@given(st.integers(0, 600), st.integers(0, 40))
def test_a_file_with_a_piece_cut_out_is_still_read(start, length):
    source = FILES[CONTROLLER]
    assert facts_of(source[:start] + source[start + length :]).package


@pytest.mark.parametrize(
    ("body", "called"),
    [
        ("repo.save();", "Repo.save"),
        ("this.repo.save();", "Repo.save"),
        ("Other repo = null; repo.save();", "Other.save"),
        ("{ Other repo = null; } repo.save();", "Repo.save"),
        ("var it = new Inner(); it.save();", "A.Inner.save"),
        ("for (Other it : all) it.save();", "Other.save"),
        ("if (x instanceof Other it) it.save();", "Other.save"),
        ("f(repo -> repo.save());", ".save"),
        ("f(Other::save);", "Other.save"),
        ("((Other) repo).save();", "Other.save"),
        ("super.save();", "Base.save"),
        ("inherited.save();", "A.inherited.save"),
        ("save();", "A.save"),
        ("org.x.Other.save();", "org.x.Other.save"),
    ],
)
def test_a_call_goes_by_its_receivers_declared_type(body, called):
    facts = facts_of(f"class A extends Base {{ Repo repo; class Inner {{}} void m() {{{body}}} }}")
    assert [use.name for use in facts.calls if use.name.endswith("save")] == [called]


@pytest.mark.parametrize(
    ("source", "package"),
    [
        ("\ufeff/* package x; */\r\n// package y;\r\npackage a . b;", "a.b"),
        ('class A { String s = "package x;"; }', "_"),
    ],
)
def test_the_package_is_the_same_with_and_without_a_parse(source, package):
    assert BY_DIALECT["java"].package_in(source.encode()) == facts_of(source).package == package


@pytest.mark.parametrize(
    ("name", "imports", "role"),
    [
        ("OrderController", "", "handler"),
        ("Orders", "org.springframework.web.bind.annotation.GetMapping", "handler"),
        ("service/impl/Orders", "", "service"),
        ("OrderServiceImpl", "", "service"),
        ("service/OrderMapper", "", "storage"),
        ("OrderRepository", "", "storage"),
        ("db/RedisConfig", "", "configuration"),
        ("DemoApplication", "", "entry-point"),
        ("test/Grade", "", "unknown"),
    ],
)
def test_a_role_comes_from_the_class_and_not_from_its_package(name, imports, role):
    path = f"src/main/java/com/example/demo/{name}.java"
    assert ("first", role) in hints_about(path, imports.split())
    assert RoleRules().role_of(path.replace("main", "test")).name == "test"
