import pytest

from anchors.changes.change import Change
from anchors.index.skips import IndexSettings
from anchors.index.snapshot import Snapshot
from anchors.roles.rules import RoleRules
from anchors.verify.checks import Checks
from anchors.verify.project import Project
from anchors.verify.report import Status
from anchors.verify.snippets import Snippet, check_snippets
from intents.model import Action, BranchRule, Decision, chat_intent, utc_now
from tests.anchors.languages.java import shop
from tests.anchors.languages.java.shop import CONTROLLER, FILES, ORDER, SERVICE, SETTINGS, pom
from tests.repository import Repository


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    return Snapshot.open(Repository.create(tmp_path_factory.mktemp("java") / "shop", FILES).path)


def said(checks):
    found = (each for each in checks.findings() if each.status is not Status.PASS)
    return [f"{each.status} {each.evidence}" for each in found]


def check(files, edits, intents=()):
    """A pair edits a file's text, and None deletes it."""
    written = {
        path: edit and (FILES[path].replace(*edit) if isinstance(edit, tuple) else edit).encode()
        for path, edit in edits.items()
    }
    checks = Checks(intents)
    change = Change(files, files.with_files(written), {path: path for path in edits})
    checks.check_change(change, IndexSettings(), RoleRules())
    return said(checks)


def adding(code):
    if code.startswith("import"):
        return {CONTROLLER: ("public class", f"{code}\npublic class")}
    return {CONTROLLER: ("// More.", code)}


@pytest.mark.parametrize(
    ("code", "complaint"),
    [
        ("import com.example.shop.model.Invoice;", "Invoice` is not a class"),
        ("import com.example.shop.cache.Cache;", "Cache` is not a class"),
        ("import com.example.shop.cache.*;", "cache` is not a package"),
        ("import com.example.shop.model.Order.Item;", "`Item` is not a member"),
        ("import static com.example.shop.service.OrderService.title;", "`title` is not a member"),
        ("Invoice invoice = null;", "`Invoice` is neither imported"),
        ("Invoices.print();", "`Invoices` is neither imported"),
        ("new com.example.shop.model.Invoice();", "Invoice` is not a class"),
        ("orders.refund(order);", "`refund` is not a member of `OrderService`"),
        ("this.orders.place(order).getTotal();", "`getTotal` is not a member of `Order`"),
        ("var line = order.getLine(); line.price();", "`price` is not a member of `Line`"),
        ("String.valueOf(Order.State.LOST);", "`LOST` is not a member"),
        ("java.util.List.of().forEach(Order::getTotal);", "`getTotal` is not a member"),
        ("repository.findByEmail(null);", "`findByEmail` is not a member"),
        ("mapper.selectByUser(1);", "`selectByUser` is not a member"),
        ("audit();", "`audit` is not a member of `OrderController`"),
        ("class E extends Exception { int n = getCode(); }", "`getCode` is not a member"),
        ("orders.place();", "does not pass `order`"),
        ("label(order, 2);", "passes 2 arguments"),
        ('new Order.Line("a");', "does not pass `count`"),
        ("new OrderService(1);", "passes 1 argument"),
        ('class L { @Value("${shop.page-limit}") int n; }', "`shop.page-limit` is not a key"),
    ],
)
def test_what_is_invented_fails(files, code, complaint):
    [found] = check(files, adding(code))
    assert found.startswith("fail")
    assert complaint in found


@pytest.mark.parametrize(
    "code",
    [
        "order.setPaid(order.isPaid()); Order.builder().id(1L).build(); Order.of(1L, true, null);",
        "Order.OrderBuilder builder = null; new Order(1L, true, null).hashCode();",
        "mapper.selectById(1); mapper.latest(null); repository.saveAndFlush(order);",
        'orders.cancel(1); orders.cancel(1, "a", "b"); orders.place("types are not checked");',
        "Order.State.valueOf(null).ordinal(); int n = OrderService.MAX_LINES;",
        "Order all[] = {}; int n = all.length; all.clone();",
        "java.util.List.of().forEach(orders -> orders.anything());",
        "class Local<T> { T it; void go() { it.any(); create(null); } } new Local<>().go();",
        "new Thread() { public void run() { interrupt(); State state = getState(); } };",
        "new Object() { void own() {} }.own(); OrderController.this.create(order);",
        "Object o = order; if (o instanceof OrderService it) it.cancel(1);",
        'class E extends Exception { E() { super("a"); getCause(); printStackTrace(null); } }',
        "switch (Order.State.OPEN) { case OPEN: break; }",
        'class L { @Value("${shop.pool.maxIdle} ${user.home} ${HOME}") String s; }',
        "import com.example.shop.model.QOrder;",
        "import com.example.shop.model.Order_;",
        "import com.example.billing.Client;",
    ],
)
def test_what_compiles_passes(files, code):
    assert check(files, adding(code)) == []


@pytest.mark.parametrize(
    ("code", "others"),
    [
        ("import com.example.shop.model.Invoice;", {"invoice.proto": "message Invoice {}"}),
        ("import com.example.shop.model.Invoice;", {f"{shop.CORE}/model/I.kt": "class Invoice"}),
        ("import com.example.shop.sdk.Api;", {"pom.xml": pom("all", "com.example:shop-sdk")}),
        ("import com.example.shop.api.Pet;", {"pom.xml": pom("all", "x:openapi-generator")}),
        ("order.getTotal();", {"lombok.config": "lombok.accessors.prefix += m"}),
        ('class L { @Value("${shop.limit:5}") int n; }', {}),
        ('class L { @Value("${shop.limit}") int n; }', {"run.sh": "export SHOP_LIMIT=1"}),
        ('class L { @Value("${shop.limit}") int n; }', {"extra.properties": "shop.limit=1"}),
        ('class L { @Value("${shop.limit}") int n; }', {"pom.xml": pom("a", "x:apollo-client")}),
    ],
)
def test_what_may_come_from_elsewhere_does_not_fail(files, code, others):
    assert not [each for each in check(files, adding(code) | others) if each.startswith("fail")]


def test_only_older_code_vouches_for_a_class_that_has_no_source(files):
    row = "import com.example.shop.sdk.Api;"
    other = {f"{shop.WEB}/B.java": f"package com.example.shop;\n{row}"}
    assert [each.split()[0] for each in check(files, adding(row) | other)] == ["fail", "fail"]
    older = files.with_files({path: text.encode() for path, text in other.items()})
    assert check(older, adding(row)) == []


@pytest.mark.parametrize(
    ("edits", "complaint"),
    [
        ({SERVICE: ("Order place(", "Order submit(")}, "`place` is not a member"),
        ({SERVICE: ("place(Order order", "place(Order order, int n")}, "does not pass `n`"),
        ({SERVICE: None}, "OrderService` is not a class"),
        ({shop.MAPPER: None}, "`OrderMapper` is neither imported"),
        ({ORDER: ("Line line;", "Line first;")}, "`getLine` is not a member"),
        ({SETTINGS: ("page-size", "page-limit")}, "`shop.pageSize` is not a key"),
    ],
)
def test_a_use_that_is_left_behind_fails(files, edits, complaint):
    found = check(files, edits)
    assert found
    assert all(each.startswith("fail left behind") and complaint in each for each in found)


@pytest.mark.parametrize(
    ("edits", "use"),
    [
        (adding("import redis.clients.jedis.Jedis;"), "imports `redis.clients"),
        (adding("import org.springframework.data.redis.core.*;"), "imports `org.spring"),
        (adding("io.lettuce.core.RedisClient client;"), "imports `io.lettuce"),
        ({"core/pom.xml": pom("shop-core", "x:spring-boot-starter-data-redis")}, "depends on"),
    ],
)
def test_what_is_ruled_out_fails(files, edits, use):
    named = {"repository": "shop", "branch": "work", "branch_rule": BranchRule.NAMED}
    ban = chat_intent(Decision(Action.REMOVE, ("redis",)), utc_now(), **named)
    [found] = check(files, edits, [ban])
    assert found.startswith(f"fail new code {use}")


@pytest.mark.parametrize(
    ("code", "path", "expected"),
    [
        ("void go() { orders.refund(); helper(); }", CONTROLLER, ["fail"]),
        ("import com.example.shop.model.Invoice;", "", ["fail"]),
        ("OrderService orders = null; orders.refund();", "", ["unknown"]),
        ("class A { List<Thing> all() { return other.all(); } }", "", []),
    ],
)
def test_a_fragment_is_judged_by_what_it_shows(files, code, path, expected):
    checks = Checks([])
    check_snippets(checks, Project(files), [Snippet(code, "java", path)])
    assert [each.split()[0] for each in said(checks)] == expected


@pytest.mark.parametrize(
    "code",
    [
        "orders.place(order)" + ".getLine()" * 3000 + ";",
        "int n = " + "(" * 3000 + "1" + ")" * 3000 + ";",
        "class A { " * 1500 + "}" * 1500,
        "class A extends B {} class B extends A { void go() { new A().go(); } }",
        "class A extends A.B.C { A(int n) { super(n); } }",
        "orders.place(",
    ],
    ids=["chain", "brackets", "nesting", "circle", "own base", "cut"],
)
def test_absurd_code_gets_an_answer_and_hides_no_other_file(files, code):
    other = {f"{shop.WEB}/B.java": "package com.example.shop; class B extends Invented {}"}
    assert any("`Invented`" in each for each in check(files, adding(code) | other))
