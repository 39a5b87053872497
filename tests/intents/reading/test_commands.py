import pytest

from intents.reading.commands import pasted_commands
from intents.reading.statement import Role


def settings_in(text):
    roles = (Role.SCOPE, Role.THING, Role.NEW_AMOUNT)
    return [
        " ".join([command.action, *(part for role in roles for part in command.texts(role, text))])
        for command in pasted_commands(text)
    ]


@pytest.mark.parametrize(
    ("text", "settings"),
    [
        ("sysctl -w vm.swappiness=10", ["update vm.swappiness 10"]),
        ("ran `sudo sysctl -w a.b=1 c.d=2` on web2", ["update a.b 1", "update c.d 2"]),
        ("$ sysctl vm.swappiness=10", ["update vm.swappiness 10"]),
        ("kubectl scale deploy/api --replicas=6", ["update api replicas 6"]),
        ("kubectl -n shop scale --replicas 0 deployment cart", ["update cart replicas 0"]),
        ("kubectl set env deploy/api POOL_SIZE=50", ["update api POOL_SIZE 50"]),
        ("SET GLOBAL max_connections = 500;", ["update max_connections 500"]),
        ("mysql> set global slow_query_log='ON';", ["enable slow_query_log ON"]),
        ("ALTER SYSTEM SET work_mem TO '64MB';", ["update work_mem 64MB"]),
        ("redis-cli -h cache1 config set maxmemory 4gb", ["update maxmemory 4gb"]),
        (
            "```\nhelm upgrade shop ./chart \\\n --set replicas=4,tracing.enabled=false\n```",
            ["update shop replicas 4", "disable shop tracing.enabled false"],
        ),
        ("已执行 sysctl -w vm.swappiness=10", ["update vm.swappiness 10"]),
    ],
)
def test_a_pasted_command_is_a_decision(text, settings):
    assert settings_in(text) == settings


@pytest.mark.parametrize(
    "text",
    [
        "sysctl -w vm.swappiness=10?",
        "should we run `kubectl scale deploy/api --replicas=6`",
        "you can use SET GLOBAL max_connections = 500",
        "don't run sysctl -w vm.swappiness=0",
        "`kubectl scale deploy/web --replicas=0` is the command you're thinking of",
        "要不要 sysctl -w vm.swappiness=10",
        "> sysctl -w vm.swappiness=10",
        "2025-01-01 10:00:00 sysctl -w vm.swappiness=10",
        "Mar  3 10:00:01 web2 sudo: ana : COMMAND=/sbin/sysctl -w vm.swappiness=10",
        "```\nStep 3/9\n+ sysctl -w vm.swappiness=10\nJob succeeded\n```",
        "helm upgrade shop ./chart --set replicas=4 --dry-run",
        "$ sysctl -w vm.swappiness=10\nsysctl: permission denied on key",
        "sysctl vm.swappiness",
        "kubectl get deploy/api",
    ],
)
def test_one_that_is_asked_quoted_logged_or_failed_is_not(text):
    assert settings_in(text) == []
