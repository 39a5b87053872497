"""The team's 25 repositories: what each holds on its default branch."""

NAMES = (
    *("api", "jobs", "search", "shop", "ledger", "mailer", "gateway", "accounts", "admin"),
    *("analytics", "android", "catalog", "coupons", "crawler", "fraud", "inventory", "loyalty"),
    *("media", "partners", "pricing", "returns", "reviews", "shipping", "support", "warehouse"),
)
BRANCHES_EACH = 20
SETTINGS, COMPOSE, CHARGE = "config/settings.yaml", "compose.yaml", "services/payments/charge.py"


def pool(size):
    return {SETTINGS: f"redis:\n  pool_size: {size}\n"}


def postgres(version):
    return {COMPOSE: f"services:\n  db:\n    image: postgres:{version}\n"}


def smtp(timeout):
    return {SETTINGS: f"smtp:\n  timeout: {timeout}\n  idle_seconds: 90\n"}


_PARTICULAR = {
    "api": pool(10),
    "jobs": pool(10),
    "search": pool(10),
    "shop": {CHARGE: "def charge():\n    return 1\n", "services/cart/cart.py": "ITEMS = []\n"},
    "ledger": postgres(15),
    "mailer": smtp(30),
    "gateway": {SETTINGS: "nginx:\n  worker_connections: 512\n"},
}


def files_of(name):
    """All have a like chart, as services that were copied from one another do."""
    chart = (
        f"replicaCount: 2\nimage:\n  repository: acme/{name}\n  tag: 1.4.0\n"
        "resources:\n  limits:\n    cpu: 500m\n    memory: 512Mi\n"
        "logging:\n  level: info\ntracing:\n  enabled: false\n"
    )
    code = "def main():\n    return 0\n"
    return {"deploy/values.yaml": chart, f"{name}/main.py": code} | _PARTICULAR.get(name, {})
