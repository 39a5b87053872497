import pytest

from intents.detect.typed import parse_typed
from intents.vocabulary.security import weakens_security
from intents.vocabulary.vocabulary import Vocabulary

VOCABULARY = Vocabulary.load(repository_names=["zephyr-auth"])

WEAKENS = """
disable-auth remove-zephyr-auth disable-certificate-verification remove-rate-limit downgrade-tls
increase-rate-limit increase-token-ttl remove-session-expiry decrease-password-length
enable-public-access-bucket add-backdoor add-admin-user add-permission update-auth update-firewall
migrate-https-to-http replace-bcrypt-with-md5 migrate-from-vault avoid-mfa avoid-upgrade-openssl
avoid-remove-backdoor enable-debug-production
enable-logging-password keep-hardcoded-secret avoid-remove-plaintext-password avoid-password
disable-token-audit-logging disable-auth-logging remove-secret-scanning
"""
DOES_NOT = """
increase-redis-pool disable-cache enable-mfa add-rate-limit decrease-rate-limit decrease-token-ttl
increase-cache-ttl migrate-jwt-to-session avoid-disable-tls remove-backdoor upgrade-openssl
keep-auth
avoid-logging-password increase-auth-pool enable-debug-staging
disable-password-logging remove-hardcoded-secret avoid-cache-token
"""


@pytest.mark.parametrize("tag", WEAKENS.split() + DOES_NOT.split())
def test_what_weakens_security(tag):
    (decision,) = parse_typed(tag, VOCABULARY)

    assert decision.tag == tag
    assert weakens_security(decision) is (tag in WEAKENS.split())


@pytest.mark.parametrize(
    ("rule", "tag"),
    [
        ("never log the password", "avoid-logging-password"),
        ("do not print tokens", "avoid-logging-token"),
        ("never hardcode secrets", "avoid-hardcoded-secret"),
        ("don't share the root password", "avoid-exposure-root-password"),
        ("never expose the admin token", "avoid-exposure-admin-token"),
        ("don't reuse passwords", "avoid-reuse-password"),
        ("stop logging passwords", "disable-logging-password"),
        ("remove the password from the logs", "remove-password-logging"),
        ("不要打印密码", "avoid-logging-password"),
        ("禁止明文存储密码", "avoid-storage-password-plaintext"),
        ("把日志里的密码去掉", "remove-logging-password"),
    ],
)
def test_guarding_a_secret_weakens_nothing(rule, tag):
    (decision,) = parse_typed(rule, VOCABULARY)

    assert (decision.tag, weakens_security(decision)) == (tag, False)
