from datetime import UTC, datetime
from functools import partial

import pytest
from hypothesis import given
from hypothesis import strategies as st

from anchors.config.formats import read_config
from intents.detect.detector import Detector, Turn
from intents.keys import ValueKind
from intents.match.binding import bind_decision
from intents.match.key_index import KeyIndex
from intents.match.said import read_said
from intents.model import Action, Decision
from intents.vocabulary.vocabulary import Vocabulary

FILES = {
    "config.yaml": """\
redis:
  enabled: true
  host: redis
  pool_size: 10
  timeout: 30s
postgres:
  pool_size: 5
  statement_timeout_ms: 15000
tracing:
  enabled: true
mail:
  skip_tls: false
order:
  # 订单自动关闭的等待时间
  grace: 30
jwt:
  expiration: 604800
""",
    "sysctl.conf": "net.core.somaxconn = 128\nvm.swappiness = 60\n",
    "prod/values.yaml": "api:\n  replicas: 6\n",
    "staging/values.yaml": "api:\n  replicas: 2\n",
    "requirements.txt": "django==4.2.1\nurllib3==2.1.0\n",
}
VOCABULARY = Vocabulary.load({}, ["urllib3"])
INDEX = KeyIndex(
    {
        path: [
            e for e in read_config(path, text.encode()).entries if e.kind is not ValueKind.SECTION
        ]
        for path, text in FILES.items()
    }
)
bind = partial(bind_decision, index=INDEX, vocabulary=VOCABULARY, amounts=True)


def decisions(text):
    def in_shop(decision, said):
        bound = bind(decision, said)
        return {"shop": bound} if bound else {}

    turn = Turn("infra", "1", "U1", datetime(2026, 1, 1, tzinfo=UTC))
    return [finding.best for finding in Detector(VOCABULARY).read(turn, text, (), in_shop)]


@pytest.mark.parametrize(
    ("text", "tag", "key"),
    [
        ("let's raise the redis pool", "increase-redis-pool", "redis.pool_size"),
        ("let's raise the pg pool", "increase-postgres-pool", "postgres.pool_size"),
        ("let's set the redis timeout to 5s", "decrease-redis-timeout", "redis.timeout"),
        ("let's set the redis timeout to 2 minutes", "increase-redis-timeout", "redis.timeout"),
        ("把 redis 超时改成 5 秒", "decrease-redis-timeout", "redis.timeout"),
        (
            "let's set the postgres timeout to 20s",
            "increase-postgres-timeout",
            "postgres.statement_timeout_ms",
        ),
        ("let's raise somaxconn on the nodes", "increase-somaxconn", "net.core.somaxconn"),
        ("let's set the jwt expiration to 2 hours", "decrease-jwt-expiry", "jwt.expiration"),
        ("let's cap the redis pool at 20", "increase-redis-pool", "redis.pool_size"),
        ("let's pin django to 4.2", "avoid-upgrade-django", "django"),
        ("let's turn off tracing", "disable-tracing", "tracing.enabled"),
        ("let's bump django to 4.2.3", "upgrade-django", "django"),
        ("let's move django to 4.1", "downgrade-django", "django"),
        ("let's pin urllib3 below 2", "downgrade-urllib3", "urllib3"),
        ("let's pin urllib3 below 3", "avoid-upgrade-urllib3", "urllib3"),
    ],
)
def test_a_decision_finds_its_key_and_direction(text, tag, key):
    (decision,) = decisions(text)
    assert (decision.tag, [each.name for each in decision.keys]) == (tag, [key])


@pytest.mark.parametrize(
    ("text", "paths"),
    [
        ("let's raise the api replicas in prod", ["prod/values.yaml"]),
        ("预发的 api 副本调大", ["staging/values.yaml"]),
        ("let's raise the api replicas from 2 to 4", ["staging/values.yaml"]),
    ],
)
def test_environments_and_old_values_choose_the_file(text, paths):
    assert [key.path for key in decisions(text)[0].keys] == paths


@pytest.mark.parametrize(
    "text",
    [
        "let's raise the mysql pool",
        "let's raise the kafka retention",
        "let's raise the redis memory",
        "let's upgrade nginx",
        "let's remove redis",
        "we're moving from redis to valkey",
        "let's keep redis",
        "let's lower the django timeout",
        "let's raise the redis retries",
        "let's disable redis persistence",
        "let's disable the redis frobnicator",
        "把redis的排行榜关掉",
    ],
)
def test_where_nothing_fits_nothing_is_bound(text):
    assert [decision.keys for decision in decisions(text)] == [()]


def test_a_chinese_comment_leads_to_an_english_key():
    assert decisions("订单的等待时间调大一点")[0].keys[0].name == "order.grace"


def test_each_decision_of_a_message_has_its_own_key_and_amount():
    found = decisions("let's raise the redis pool to 50 and lower the postgres timeout to 5s")
    assert [(d.keys[0].name, d.amount.value) for d in found] == [
        ("redis.pool_size", "50"),
        ("postgres.statement_timeout_ms", "5s"),
    ]


def test_switching_on_a_bypass_weakens_security():
    (decision,) = decisions("let's enable skip_tls for mail")
    assert (decision.action, decision.weakens_security) == (Action.DISABLE, True)


_WORDS = ["redis", "pool", "timeout", "django", "to", "from", "below", "50", "5s", "1.2.3", "0"]


@given(
    st.sampled_from(Action),
    st.lists(st.sampled_from(_WORDS) | st.text(max_size=12), max_size=10).map(" ".join),
)
def test_any_text_adds_only_the_repositorys_words_and_a_number(action, text):
    bound = bind(Decision(action), read_said(text, 0, len(text), VOCABULARY))
    written = " ".join([*FILES, *FILES.values()]).lower()
    if bound:
        assert all(word in written or VOCABULARY.knows(word) for word in bound.words)
        value = bound.amount.value if bound.amount else None
        assert value in (None, "true", "false") or value[0].isdigit()
