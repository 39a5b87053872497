import pytest

from intents.history.extract.commits import commit_decisions
from intents.merge.agreement import agrees
from intents.model import Action, Decision
from intents.vocabulary.vocabulary import Vocabulary


@pytest.fixture
def tags(vocabulary):
    return lambda message: [decision.tag for decision in commit_decisions(message, vocabulary)]


ENGLISH = {
    "Increase the Redis connection pool": "increase-redis-pool",
    "Bump REDIS_POOL_SIZE to 50": "increase-redis-pool-size",
    "Bump maxclients to 20000": "increase-maxclients",
    "bump pg from 14 to 16": "upgrade-postgres",
    "Bump retry from 0.12 to 0.13": "upgrade-retry",
    "Bump urllib3 from 2.6.2 to 2.6.3 in the pip group": "upgrade-urllib3",
    "Update django from 5.0 to 4.2": "downgrade-django",
    "Update django from 4.9 to 4.10": "upgrade-django",
    "Update redis.py": "update-redis",
    "deps: qs@6.1.0": "upgrade-qs",
    "Set timeout from 90s to 2m": "increase-timeout",
    "set retries from 5 to 3": "decrease-retry",
    "Drop the timeout to 5s": "decrease-timeout",
    "Set pool size to 50": "update-pool-size",
    "set cache.enabled=false": "disable-cache",
    "Raise work_mem": "increase-work-memory",
    "Raise TimeoutError when the pool is exhausted": "update-timeout-error",
    "Turn the cache off in staging": "disable-cache-staging",
    "Update config to disable cache": "disable-cache",
    "Add option to disable redis cache": "add-option-disable-redis-cache",
    "Migrate from JWT to sessions": "migrate-jwt-to-session",
    "Migrate to sessions from JWT": "migrate-jwt-to-session",
    "Migrate from mysql 8.0 to postgres 7.4": "migrate-mysql-to-postgres",
    "Use postgres instead of mysql": "replace-mysql-with-postgres",
    "Drop npm in favour of pnpm": "replace-npm-with-pnpm",
    "Stop using memcached": "remove-memcached",
    "Don't upgrade postgres": "avoid-upgrade-postgres",
    "Don't retry on 4xx": "avoid-retry",
    "Limit redis <5.1": "keep-redis",
    "Use sslmode=disable in tests": "disable-sslmode-test",
    "Lock redis to 5.0": "keep-redis",
    "chore: lock gen": "chore-gen",
    "release: shop@2.1.6": "chore-release",
    "Kafka partition increase": "increase-kafka-partition",
    "Prepare for release: v5.4.0 (#2095)": "chore-release",
}
CHINESE = {
    "调大 Redis 连接池": "increase-redis-pool",
    "將連線池調大": "increase-pool",
    "增加重试次数": "increase-retry",
    "增加线程数到 20": "increase-thread",
    "增加限流": "add-rate-limit",
    "增加超时配置": "add-timeout-config",
    "增加服务降级": "add-service-degradation",
    "修改：将超时时间从30秒改为10秒": "decrease-timeout",
    "修改配置，关闭缓存": "disable-cache",
    "修改redis连接池，调大到50": "increase-redis-pool",
    "修改 增加登录验证码": "add-login-captcha",
    "修改删除用户报错的问题": "fix-deletion-user-error",
    "修改连接池大小 10 -> 50": "increase-pool-size",
    "缓存改为关闭": "disable-cache",
    "取消禁用缓存": "enable-cache",
    "退出时关闭线程池": "update-exit-thread-pool",
    "把 MySQL 迁移到 PostgreSQL": "migrate-mysql-to-postgres",
    "用 Redis 替换 Memcached": "replace-memcached-with-redis",
    "不再使用 Redis": "remove-redis",
    "降级 fastjson 到 1.2.83": "downgrade-fastjson",
    "暂时不升级 Redis": "avoid-upgrade-redis",
    "暂时不修改方法名": "avoid-update-method",
    "菜单列表新增图标": "add-menu-list-icon",
    "任务删除逻辑优化": "refactor-job-deletion-logic",
    "注销时无法清除 Cookie": "fix-logout-cookie",
    "修复刮削问题": "fix-刮削",
}
PREFIXED = {
    "feat(redis): increase pool size": "increase-redis-pool-size",
    "feat：调大 Redis 连接池": "increase-redis-pool",
    "feat（redis）：调大连接池": "increase-redis-pool",
    "feat(db)!: upgrade postgres": "upgrade-postgres",
    "redis: raise the pool size": "increase-redis-pool-size",
    "PROJ-123: Increase kafka partitions": "increase-kafka-partition",
    "[PROJ-123] Increase kafka partitions [skip ci]": "increase-kafka-partition",
    "fixup! Increase kafka partitions": "increase-kafka-partition",
    "Fix/2463 pool leak": "fix-pool-leak",
    ":arrow_up: django": "upgrade-django",
    "⬇️ lodash": "downgrade-lodash",
    "🐛 pool leak": "fix-pool-leak",
    "【修复】连接池泄漏": "fix-pool-leak",
    "docs: add redis": "add-redis-docs",
    "\ufeffIncrease kafka partitions\r\n\r\n": "increase-kafka-partition",
}


@pytest.mark.parametrize(("message", "tag"), (ENGLISH | CHINESE | PREFIXED).items())
def test_the_main_decision_is_the_specific_one(tags, message, tag):
    assert tags(message)[0] == tag


def test_the_change_type_follows_the_specific_action(tags):
    assert tags("fix(redis): raise timeout") == ["increase-redis-timeout", "fix-redis"]


@pytest.mark.parametrize(
    "message",
    [
        "Lower the timeout and raise the pool size",
        "调小超时并调大连接池大小",
        "减少超时 调大连接池大小",
    ],
)
def test_each_clause_keeps_its_own_direction(tags, message):
    assert tags(message) == ["decrease-timeout", "increase-pool-size"]


def test_nested_brackets_in_the_body_do_not_lose_the_header(tags):
    assert tags("fix: pool\n\nTABLE(RESULT_SCAN('x'))") == ["fix-pool"]


def test_a_body_gives_its_changes_but_not_its_history(tags):
    message = """Fix the login page

Previously we disabled the cache. Increase the redis
pool to 50. It would be nice to remove kafka.

    disable tls

BREAKING CHANGE: drop the v1 api
Signed-off-by: Remove Redis <someone@example.com>
"""
    assert tags(message) == ["fix-login-page", "increase-redis-pool", "remove-api"]


def test_a_changelog_trailer_gives_the_type(tags):
    assert tags("Lazy thumbnails\n\nChangelog: performance") == ["perf-lazy-thumbnail"]


@pytest.mark.parametrize(
    ("message", "tag"),
    [
        ('Revert "fix(java): raise timeout"', "revert-java-timeout"),
        ('Revert "Disable cache" (#12)\n\nDisable the cache, which is slow.', "revert-cache"),
        ("revert: feat(auth): add sso", "revert-auth-sso"),
        ("Revert postgres upgrade", "revert-postgres"),
        ('Revert "调大连接池"', "revert-pool"),
        ("回滚连接池调大", "revert-pool"),
        ('Revert "Revert "Increase redis pool""', "increase-redis-pool"),
        ('Reapply "Increase redis pool"', "increase-redis-pool"),
        ("Redis pool\n\nThis reverts commit 389e0087af24.", "revert-redis-pool"),
    ],
)
def test_reverts(tags, message, tag):
    assert tags(message) == [tag]


@pytest.mark.parametrize("message", [*ENGLISH, *CHINESE, *PREFIXED])
def test_a_revert_never_agrees_with_what_it_reverts(vocabulary, message):
    undoing = f'Revert "{message.strip()}"\n\nThis reverts commit 389e0087af24.\n\n{message}'
    undone = commit_decisions(undoing, vocabulary)
    assert undone
    for decided in commit_decisions(message, vocabulary):
        assert not any(agrees(decided, each) for each in undone)


@pytest.mark.parametrize(
    "message",
    [
        "",
        "wip",
        "oops",
        "update",
        "Merge branch 'disable-auth' into main",
        "Merge pull request #12 from someone/remove-redis",
        "Merge remote-tracking branch 'origin/main'\n\n# Conflicts:\n#\tremove.py",
        "Merge branch 'x'\n\n* x:\n  Remove redis",
    ],
)
def test_nothing_is_decided(tags, message):
    assert tags(message) == []


@pytest.mark.parametrize(
    "message",
    [
        "Merge pull request #12 from a/b\n\nIncrease redis pool",
        "Merge branch 'x' into 'main'\n\nIncrease redis pool\n\nSee merge request a/b!3",
        "Merged PR 12: Increase redis pool",
    ],
)
def test_a_merge_gives_its_title(tags, message):
    assert tags(message) == ["increase-redis-pool"]


def test_environment_and_security_are_set(vocabulary):
    [decision] = commit_decisions("Disable the API rate limiting in prod", vocabulary)
    assert (decision.environment, decision.weakens_security) == ("production", True)
    assert not commit_decisions("Enable rate limiting", vocabulary)[0].weakens_security


def test_the_teams_terms_fold_as_in_chat():
    vocabulary = Vocabulary.load({"ledger-db": ["账本库", "ldb"]})
    said = Decision(Action.UPGRADE, ("ledger-db",))
    for message in ("升级账本库", "Upgrade ldb to 3.1"):
        assert agrees(said, commit_decisions(message, vocabulary)[0])


@pytest.mark.parametrize(
    ("subject", "tag"),
    [
        ("Remove the kafka TODO", "remove-kafka-todo"),
        ("Remove redis from the leaderboard", "remove-redis-leaderboard"),
        ("Remove redis (from the docs)", "remove-redis-docs"),
        ("Remove the kafka fix", "remove-kafka-fix"),
        ("Remove redis X1234", "remove"),
        ("Disable redis during frobnication", "disable-redis-frobnication"),
        ("Don't use redis for leaderboards", "avoid-redis-leaderboards"),
        ("Migrate the leaderboard from redis to postgres", "migrate-redis-to-postgres-leaderboard"),
        ("删除kafka的待办", "remove-kafka-待办"),
        ("取消升级postgres", "avoid-upgrade-postgres"),
        ("暂停升级postgres", "avoid-upgrade-postgres"),
        ("Cancel the redis removal", "avoid-remove-redis"),
        ("Abandon removing redis", "avoid-remove-redis"),
        ("Remove redis v6", "remove-redis"),
        ("Remove redis because nothing reads it", "remove-redis"),
    ],
)
def test_a_subject_never_says_more_than_was_written(subject, tag):
    assert [decision.tag for decision in commit_decisions(subject, Vocabulary.load())] == [tag]


@pytest.mark.parametrize(
    ("subject", "action"),
    [("Drop flake8 for ruff", "replace"), ("Drop numpy for Python 3.8", "remove")],
)
def test_only_one_product_dropped_for_another_is_replaced(subject, action):
    (decision,) = commit_decisions(subject, Vocabulary.load())

    assert decision.action == action
    assert (decision.tag == "replace-flake8-with-ruff") is (action == "replace")
