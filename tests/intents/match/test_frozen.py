import pytest

from intents.keys import Entry, ValueKind
from intents.match.areas import Areas
from intents.match.frozen import bind_freeze
from intents.model import Action, Decision
from intents.vocabulary.vocabulary import Vocabulary

OWN = """
    shop-admin/src/controller/a.java shop-portal/src/controller/b.java
    shop-search/src/controller/c.java services/payments-service/charge.py
    services/billing/invoice.py services/billing/migrations/0001.py src/jobs/scheduler.py
    src/a/b/c/kafka.py src/timeout.py charts/payments/Chart.yaml config/payments.yaml
    roles/postgresql/main.yml roles/datadog/templates/postgres.yaml.j2 nginx.conf compose.yml
    environments/production/search.yml environments/staging/search.yml web/templates/payments.html
    _integration-test/nginx/run.sh
""".split()  # noqa: SIM905
COMPOSE = [Entry(f"services.{name}.image", 1, ValueKind.TEXT) for name in ("nginx", "kafka")]
AREAS = Areas(
    {*OWN, "tests/payments/test_charge.py"},
    {path: path.endswith((".py", ".java")) for path in OWN},
    {"compose.yml": COMPOSE},
)


@pytest.mark.parametrize(
    ("thing", "frozen"),
    [
        ("payments", "services/payments-service/ charts/payments/ config/payments.yaml"),
        ("the payments chart", "charts/payments/"),
        ("payment config", "charts/payments/ config/payments.yaml"),
        ("billing schema", "services/billing/migrations/"),
        ("账单表结构", "services/billing/migrations/"),
        ("portal", "shop-portal/"),
        ("the scheduler", "src/jobs/scheduler.py"),
        ("postgres", "roles/postgresql/"),
        ("nginx", "compose.yml::services.nginx.* nginx.conf"),
        ("kafka", "compose.yml::services.kafka.*"),
        ("search in prod", "environments/production/search.yml"),
        ("the tests", "tests/"),
        ("tests/payments", "tests/payments/"),
        ("the store repo", "./"),
        ("the payments repo", ""),
        ("controllers", ""),
        ("billing frobnicator", ""),
        ("timeout", ""),
        ("the", ""),
    ],
)
def test_a_freeze_binds_to_all_of_one_thing_or_to_nothing(thing, frozen):
    decision = Decision(Action.AVOID, forbids=Action.UPDATE)
    bound = bind_freeze(decision, thing, "store", AREAS, Vocabulary.load())
    keys = bound.keys if bound else ()
    assert " ".join(str(key).removesuffix("::*") for key in keys) == frozen
