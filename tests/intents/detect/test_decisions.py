import pytest

from intents.attribution.mention import Mention, MentionKind
from intents.detect.detector import MAX_DECISIONS
from intents.model import Action
from intents.vocabulary.vocabulary import Vocabulary

ENGLISH = [
    ("let's raise the redis pool", "increase-redis-pool"),
    ("I raised the timeout on redis", "increase-redis-timeout"),
    ("set the timeout from 30 to 5", "decrease-timeout"),
    ("changed the timeout from 500ms to 2s", "increase-timeout"),
    ("redis pool 50 -> 20", "decrease-redis-pool"),
    ("kafka retention is now 14 days (was 7)", "increase-kafka-retention"),
    ("drop the timeout to 5s", "decrease-timeout"),
    ("adding two more replicas", "increase-replica"),
    ("we'll add a 5s timeout", "add-timeout"),
    ("bump redis to 7.2", "upgrade-redis"),
    ("bump go to 1.23", "upgrade-go"),
    ("taking terraform from 1.10 to 1.9", "downgrade-terraform"),
    ("set `tracing` to false", "disable-tracing"),
    ("turn tracing off in prod", "disable-tracing-production"),
    ("we've disbaled the cron job", "disable-cron"),
    ("we're moving from JWT to sessions", "migrate-jwt-to-session"),
    ("we're switching to sessions from JWT", "migrate-jwt-to-session"),
    ("we are moving off heroku", "migrate-from-heroku"),
    ("let's use SQS instead of Kafka", "replace-kafka-with-sqs"),
    ("redis is being replaced by valkey", "replace-redis-with-valkey"),
    ("let's stop using mongo", "remove-mongodb"),
    ("don't upgrade postgres", "avoid-upgrade-postgres"),
    ("let's not raise the pool", "avoid-increase-pool"),
    ("hold off on the postgres upgrade", "avoid-upgrade-postgres"),
    ("don't use redis", "avoid-redis"),
    ("don't forget to upgrade postgres", "upgrade-postgres"),
    ("we're staying on postgres 14", "keep-postgres"),
    ("let's keep tracing off", "avoid-enable-tracing"),
    ("dropping flake8 for ruff", "replace-flake8-with-ruff"),
    ("let's upgrade kafka. zqxfrobvjk", "upgrade-kafka"),
    ("let's skip the postgres upgrade", "avoid-upgrade-postgres"),
    ("I rolled the nginx config back", "revert-nginx-config"),
    ("*let's* _raise_ the **redis** pool :rocket:", "increase-redis-pool"),
    ("let’s raise the 连接池", "increase-pool"),
    ("raise the pool and lower the timeout", "increase-pool decrease-timeout"),
    ("drop redis, memcached and kafka", "remove-redis remove-memcached remove-kafka"),
    ("don't upgrade or remove redis", "avoid-upgrade-redis avoid-remove-redis"),
    ("enable tracing on staging and prod", "enable-tracing-staging enable-tracing-production"),
    ("the redis pool is too small, let's raise it", "increase-redis-pool"),
    ("I raised the pool, can you check?", "increase-pool"),
    ("it broke when we removed the cache", "remove-cache"),
    ("let's cache the pricing responses", "add-cache-pricing-response"),
    ("pool up to 100 and timeout down to 2s", "increase-pool decrease-timeout"),
    ("we'll run 6 replicas instead of 4", "increase-replica"),
    ("changed the timeout from 30s to 60", "increase-timeout"),
    ("we got the quota raised to 400", "increase-quota"),
    ("I did the postgres upgrade this morning", "upgrade-postgres"),
    ("we're on helm 3.14 now", "upgrade-helm"),
    ("we're leaving datadog for grafana", "replace-datadog-with-grafana"),
    ("we rolled the dns change back", "revert-dns"),
]
CHINESE = [
    ("把超时调大", "increase-timeout"),
    ("把redis連線池調大", "increase-redis-pool"),
    ("超时从３０秒改成５秒", "decrease-timeout"),
    ("先别升级postgres", "avoid-upgrade-postgres"),
    ("pg暂时不升级", "avoid-upgrade-postgres"),
    ("我们从JWT迁移到session", "migrate-jwt-to-session"),
    ("用envoy替换nginx", "replace-nginx-with-envoy"),
    ("换成kafka", "replace-with-kafka"),
    ("不用eureka了，改用nacos", "migrate-eureka-to-nacos"),
    ("预发把tracing关掉", "disable-tracing-staging"),
    ("我先revert nginx配置", "revert-nginx-config"),
    ("redis连接池太小了，调大到100", "increase-redis-pool"),
    ("连接池调大，超时调小", "increase-pool decrease-timeout"),
    ("重试次数3改5", "increase-retry"),
    ("连接数 5000 -> 1万", "increase-connection"),
    ("kafka升级先缓缓", "avoid-upgrade-kafka"),
    ("mysql迁移取消了", "avoid-migrate-mysql"),
]
NOT_DECISIONS = [
    "",
    "did you raise the redis pool?",
    "should we raise the redis pool",
    "redis timeout again",
    "latency increased after the deploy",
    "if we raise the pool the db falls over",
    "raising the pool would help",
    "I'll raise the pool if it happens again",
    "I haven't raised the pool",
    "the docs say to raise the pool",
    'he wrote "let\'s raise the redis pool" yesterday',
    "> let's raise the redis pool",
    "```\nlet's raise the redis pool\n```",
    "```\nlet's raise the redis pool",
    "`disable redis cache`",
    "~let's raise the redis pool~",
    "2025-01-01 10:00:00 disabled redis cache",
    "https://example.com/disable/redis/cache",
    "infra/master 3fa9c21 bob: Update nginx to 1.25",
    "Merged ops/config master: Remove the redis cache",
    "[infra] ana pushed 2 commits to main: Disable tracing",
    "I'm stuck on the ldap config",
    "e.g. adding a redis cache",
    "升不升级redis",
    "I restarted redis",
    "we don't need to upgrade redis",
    "we're not postponing the redis upgrade",
    "升级redis需要停机",
    "let's move the meeting to Friday",
    "let's disable it",
    "连接池调大了吗",
    "如果把连接池调大会怎样",
    "还没升级pg",
    "升级之后redis变慢了",
    "他说“把连接池调大”",
    "今晚加班看数据库",
]


@pytest.mark.parametrize(("text", "tags"), ENGLISH + CHINESE)
def test_a_decision_gets_its_tags(chat, text, tags):
    assert chat.say(text) == tags.split()


@pytest.mark.parametrize("text", NOT_DECISIONS)
def test_other_talk_gets_none(chat, text):
    assert chat.say(text) == []


@pytest.mark.parametrize(
    ("text", "tag"),
    [
        ("Auth bypass in keycloak, I'm upgrading to 1.7.1", "upgrade-keycloak"),
        ("django dropped the old client, we're raising the timeout", "increase-timeout"),
        ("I'm raising the timeout because the vendor removed their cache", "increase-timeout"),
        ("giving the indexer more memory", "increase-indexer-memory"),
        ("frob keeps getting OOM killed, giving it 2Gi", "increase"),
        ("frob goes to 6", "update"),
        ("frobs 10 -> 50", "increase"),
        ("set the frobnicator to 5s", "update"),
        ("pin urllib3 below 2", "keep-urllib3"),
        ("keep replicas at 3", "keep-replica"),
        ("tracing is too noisy on staging, turning it off there", "disable-tracing-staging"),
        ("rolling envoy back to 1.27", "downgrade-envoy"),
        ("moving frob to 1.7.1", "upgrade"),
        ("frob has a DoS advisory, going to 3.7", "upgrade"),
        ("let's switch the disk to gp3", "update-disk"),
        ("the files are too big, let's set the upload limit to 4G", "update-upload-limit"),
        ("frob 2.4 is out, rolling it out", "upgrade"),
        ("exports get cut at 60s by the lb, raising the idle timeout", "increase-idle-timeout"),
        ("we're overprovisioned, dropping to a single replica", "decrease-replica"),
        ("存储从 256 扩到 1T", "increase-storage"),
        ("shiro 1.7 不兼容，先退回 1.6", "downgrade"),
        ("生产还开着 mock，关掉", "disable-mock-production"),
    ],
)
def test_a_setting_is_announced_with_its_reason_and_in_unknown_words(chat, text, tag):
    assert chat.say(text) == [tag]


def test_it_is_the_unknown_thing_in_its_own_message_and_not_an_earlier_one(chat):
    chat.say("redis looks fine")

    assert chat.say("the frobnicator is leaking, let's disable it") == ["disable"]


def test_the_parts_of_a_decision(chat):
    (migration,) = chat.findings("we're moving from JWT to sessions in staging")
    (ban,) = chat.findings("don't upgrade postgres")
    (risk,) = chat.findings("let's disable auth")

    assert (migration.decision.leaves, migration.decision.subjects) == (("jwt",), ("session",))
    assert migration.decision.environment == "staging"
    assert 0.5 < migration.decision.confidence <= 1
    assert (ban.decision.action, ban.decision.forbids) == (Action.AVOID, Action.UPGRADE)
    assert [f.decision.weakens_security for f in (migration, ban, risk)] == [False, False, True]


@pytest.mark.parametrize(
    "text", ["let's disable the frobnicator", "let's disable the frobnicator on redis"]
)
def test_a_decision_about_nothing_known_is_unnamed(chat, text):
    (finding,) = chat.findings(text)

    assert finding.decision.action is Action.DISABLE
    assert not finding.decision.is_named


def test_a_new_vocabulary_names_it_and_keeps_the_conversation(chat):
    chat.say("should we raise the redis pool?")
    chat.detector.vocabulary = Vocabulary.load({"frobnicator": ["弗罗布"]})

    assert chat.say("+1", "bo") == ["increase-redis-pool"]
    assert chat.say("把弗羅布關掉") == ["disable-frobnicator"]


def mention(text, name, kind=MentionKind.BRANCH):
    return Mention(kind, name, text.index(name), text.index(name) + len(name))


def test_a_branch_is_never_a_subject(chat):
    text = "let's raise the redis pool on feat/session"
    branch = mention(text, "feat/session")

    (finding,) = chat.findings(text, mentions=[branch])

    assert finding.decision.subjects == ("redis", "pool")
    assert finding.mentions == (branch,)


@pytest.mark.parametrize(
    "text",
    [
        "let's raise the redis pool on `feat/session`",
        "let's raise the redis pool on the feat/session branch",
        "在feat/session分支上把redis连接池调大",
    ],
)
def test_nor_is_one_in_other_dress(chat, text):
    (finding,) = chat.findings(text, mentions=[mention(text, "feat/session")])

    assert finding.decision.tag == "increase-redis-pool"


def test_each_clause_takes_its_own_branch_or_else_all(chat):
    text = "raise the pool on feat/a and disable the cache on fix/b. Let's upgrade redis."
    first, second = mention(text, "feat/a"), mention(text, "fix/b")

    findings = chat.findings(text, mentions=[first, second])

    assert [f.mentions for f in findings] == [(first,), (second,), (first, second)]


@pytest.mark.parametrize(
    "text",
    [
        "upgrade postgres on feat/a or feat/b",
        "upgrade postgres on feat/a and on feat/b",
        "upgrade postgres on `feat/a`, `feat/b`",
        "把postgres升级到16 feat/a，feat/b",
        "在feat/a和feat/b上升级postgres",
    ],
)
def test_a_clause_takes_a_whole_list_of_branches(chat, text):
    branches = (mention(text, "feat/a"), mention(text, "feat/b"))

    assert [finding.mentions for finding in chat.findings(text, mentions=branches)] == [branches]


def test_known_words_cannot_be_strung_together(chat):
    words = "admin user password token secret file email upload server api export"

    (finding,) = chat.findings("let's add admin password token upload server api")
    many = chat.findings(". ".join(f"let's remove the {word} cache" for word in words.split()))

    assert len(finding.decision.subjects) == 4
    assert len(many) == MAX_DECISIONS


@pytest.mark.parametrize(
    ("text", "tag"),
    [
        ("Fluentd keeps crashlooping, turning it off there", "disable-fluentd"),
        ("nginx out, caddy in", "replace-nginx-with-caddy"),
        ("install iftop on web2", "add"),
        ("up the storage by 50G", "increase-storage"),
        (
            "we're not touching the billing schema until after the audit",
            "avoid-update-billing-schema",
        ),
        ("kubectl scale deploy/api --replicas=6", "update-api-replica"),
        ("```\nSET GLOBAL max_connections = 500;\n```", "update-max-connection"),
    ],
)
def test_operators_are_understood_as_they_write(chat, text, tag):
    assert chat.say(text) == [tag]


@pytest.mark.parametrize(
    ("text", "tag"),
    [
        ("let's turn off tracing until Monday", "disable-tracing"),
        ("turn off redis until Friday", "disable-redis"),
        ("raising the redis pool until the sale is over", "increase-redis-pool"),
        ("don't upgrade postgres until Monday", "avoid-upgrade-postgres"),
    ],
)
def test_an_end_date_rules_nothing_out_by_itself(chat, text, tag):
    assert chat.say(text) == [tag]


@pytest.mark.parametrize(
    ("text", "tag"), [("remove the frob cache", "remove"), ("remove the old cache", "remove-cache")]
)
def test_one_unknown_cache_is_not_every_cache(chat, text, tag):
    assert chat.say(text) == [tag]


@pytest.mark.parametrize(
    ("text", "tags"),
    [
        ("We're in code freeze", ["avoid-update-repository"]),
        ("封版到周五", ["avoid-update-repository"]),
        ("code freeze is over", ["unfreeze-repository"]),
        ("The freeze on billing is over", ["unfreeze-billing"]),
        ("the billing freeze is done, merge away", ["unfreeze-billing"]),
        ("支付服务解封", ["unfreeze-payment-service"]),
        ("no freeze on billing this year", []),
        ("we're not freezing billing", []),
        ("billing isn't frozen", []),
        ("这周不封版", []),
        ("is the freeze on billing over?", []),
    ],
)
def test_a_freeze_is_told_from_its_end_and_its_denial(chat, text, tags):
    assert chat.say(text) == tags
