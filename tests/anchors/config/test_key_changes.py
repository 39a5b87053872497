import pytest

from anchors.config.changes import key_changes
from anchors.config.values import direction, kind_of
from intents.keys import Entry, ValueKind


def entry(key, value, **more):
    return Entry(key, 1, ValueKind.LIST if "\n" in value else kind_of(key, value), value, **more)


def changes(before, after):
    return [(change.entry.key, change.action) for change in key_changes("f", before, after)]


@pytest.mark.parametrize(
    ("key", "value", "kind"),
    [
        ("kube_version", "1.29", "version"),
        ("image.tag", "14.2-alpine", "version"),
        ("variable.engine_version.default", "15", "version"),
        ("etcd", "v3.5.1", "version"),
        ("ratio", "1.29", "number"),
        ("host", "10.0.0.1", "text"),
        ("tag", "blue", "text"),
        ("ENABLE_TLS", "1", "flag"),
        ("replicas", "1", "number"),
    ],
)
def test_kinds(key, value, kind):
    assert kind_of(key, value) == kind


@pytest.mark.parametrize(
    ("key", "old", "new", "action"),
    [
        ("memory", "1Gi", "1024Mi", None),
        ("tls", "yes", "true", None),
        ("hosts", "a\nb", "b\na", None),
        ("hosts", "a\nb", "a\nb\nc", "add"),
        ("hosts", "a\nb", "b", "remove"),
        ("hosts", "a\nb", "a\nc", "update"),
        ("skip_tls", "false", "true", "enable"),
        ("containerPort", "80", "8080", "update"),
        ("timeout", "30s", "0", "update"),
        ("timeout", "30", "5m", "increase"),
        ("timeout_ms", "3000", "5s", "increase"),
        ("max-wait", "-1", "500", "update"),
        ("replicas", "0", "2", "increase"),
        ("max_retries", "3", "0", "decrease"),
        ("instance_class", "db.t3.medium", "db.r5.2xlarge", "increase"),
        ("machine_type", "n2-highmem-16", "n2-highmem-8", "decrease"),
        ("instance_type", "t3.large", "m5.large", "update"),
        ("asg_max_size", "0", "1", "increase"),
        ("runtime", "nodejs12.x", "nodejs16.x", "upgrade"),
        ("version", "1.9", "1.10", "upgrade"),
        ("JAVA_OPTS", "-Xms512m -Xmx1g", "-Xms512m -Xmx2g", "increase"),
        ("args", "serve\n--workers=8", "serve\n--workers=4", "decrease"),
        ("command", "serve --port 80", "serve --port 81", "update"),
    ],
)
def test_directions(key, old, new, action):
    assert direction(entry(key, old), entry(key, new)) == action


def test_a_dependency_is_followed_by_its_package():
    before = [
        entry("require.x/redis", "v1.9.0", package="x/redis", ecosystem="go"),
        entry("dev.six", "1.0.0", package="six"),
    ]
    after = [
        entry("require.x/redis/v2", "v2.0.0", package="x/redis/v2", ecosystem="go"),
        entry("main.six", "1.0.0", package="six"),
    ]
    assert changes(before, after) == [("require.x/redis/v2", "upgrade")]


def test_a_repeated_key_is_paired_by_its_owner():
    api, web = entry("replicas", "2", owner="api"), entry("replicas", "5", owner="web")
    assert changes([api, web], [web, entry("replicas", "3", owner="api")]) == [
        ("replicas", "increase")
    ]


def test_a_section_changes_only_by_coming_or_going():
    redis, cache = (Entry(key, 1, ValueKind.SECTION) for key in ("redis", "cache"))
    assert changes([redis, cache], [redis, entry("redis.pool", "2")]) == [
        ("redis.pool", "add"),
        ("cache", "remove"),
    ]
