"""Sound code that looks faulty, each beside the same code without its excuse."""

import pytest

from anchors.verify.report import Status
from anchors.verify.snippets import Snippet, verify_snippets
from bot.services.code.context import CodeScope, open_scope
from intents.model import Action, Decision, Source, State
from tests.anchors.verify.test_negative import LEAVE_JWT, said

ANIMALS = """\
class Animal:
    def speak(self): ...
class Dog(Animal):
    def speak(self, loud): ...
def greet(pet: Animal):
"""
PETS = "class Animal: ...\nclass Dog(Animal):\n    def bark(self): ...\npet = Animal()\n"
TYPED_PETS = "class Animal {}\nclass Dog extends Animal { bark() {} }\nconst pet = new Animal();\n"
LAZY = "class Lazy:\n    def %s(self, owner, kind): ...\nclass Page:\n    title = Lazy()\n"
PLUGIN = "class Plugin { run() {} }\nconst plugin = new Plugin();\n"
CONFIG = "const config = require('config');\n"
READS_TIMEOUT = "def f(config):\n    config['timeout']\n"


def failures(findings):
    return [each for each in findings if each.status is Status.FAIL]


@pytest.mark.parametrize(
    ("path", "code", "sound", "faulty"),
    [
        ("a.py", ANIMALS + "    %s\n    pet.speak(1)", "assert isinstance(pet, Dog)", "pass"),
        ("a.py", ANIMALS + "    %s\n    pet.speak(1)", "pet.speak = print", "pass"),
        ("a.py", PETS + "if %s: pet.bark()", "isinstance(pet, Dog)", "pet"),
        ("a.py", PETS + "if isinstance(pet, %s): pet.casefold()", "(Dog, str)", "Dog"),
        ("a.py", PETS + "def is_dog(x): ...\nif %s: pet.bark()", "is_dog(pet)", "pet"),
        ("a.py", PETS + "if %s: pet.fly()", "getattr(pet, 'fly', None)", "pet"),
        ("a.py", "try:\n    import shop.fast\nexcept %s:\n    pass", "Exception", "KeyError"),
        ("a.py", "try:\n    import shop.fast\nexcept%s:\n    pass", "", " KeyError"),
        ("a.ts", TYPED_PETS + "if (%s) pet.bark();", "pet instanceof Dog", "pet"),
        ("a.ts", TYPED_PETS + "if (pet instanceof %s) pet.stack;", "Error", "Dog"),
        ("a.ts", TYPED_PETS + "if (%s) pet.bark();", "barks(pet)", "pet"),
        ("a.ts", TYPED_PETS + "%s; pet.bark();", "assertDog(pet)", "pet"),
        ("a.ts", TYPED_PETS + "if (%s) pet.flat();", "Array.isArray(pet)", "pet"),
        ("a.py", LAZY + "Page().title.upper()", "__get__", "get"),
        ("a.js", PLUGIN + "if (%s) plugin.setUp();", "plugin.setUp", "plugin"),
        ("a.js", CONFIG + "if (%s) config.get('redis.port');", "config.has('redis.port')", "1"),
        ("a.js", CONFIG + "%s (config.get('redis.port')) {}", "if", "switch"),
        ("a.js", CONFIG + "config.get('redis.0.%s');", "url", "port"),
        ("a.py", READS_TIMEOUT + "%s\n    return config['depth']", "def g(config):", ""),
        (
            "a.py",
            "def f(config):\n    if %s:\n        config['redis']['db']",
            "'db' in config",
            "1",
        ),
        (
            "a.py",
            "def f(config):\n    n = config.get('redis.db')\n    %s",
            "if n is None: 1",
            "n",
        ),
    ],
)
def test_an_excuse_in_the_same_file(check, path, code, sound, faulty):
    assert not failures(check({path: code % sound}))
    assert failures(check({path: code % faulty}))


@pytest.mark.parametrize(
    ("rules", "status"),
    [
        ("shop/fast.p[xy]", Status.UNKNOWN),
        ("shop/*.py\n!shop/fast.py", Status.FAIL),
        ("shop/Fast.py\n!\nbad\\", Status.FAIL),
    ],
)
def test_a_module_may_be_built_only_if_git_ignores_it(check, rules, status):
    (finding,) = check({".gitignore": rules, "a.py": "import shop.fast"})
    assert finding.status is status


@pytest.mark.parametrize(("line", "fails"), [("<<: *base", False), ("pool: 1", True)])
def test_a_yaml_alias_may_bring_a_key(check, line, fails):
    settings = f"base: &base\n  host: a\nlive:\n  {line}\n  port: 1\n"
    found = check({"settings.yaml": settings, "a.js": CONFIG + "config.get('live.host');"})
    assert bool(failures(found)) == fails


@pytest.mark.parametrize(
    ("path", "settings", "key", "fails"),
    [
        ("settings.yaml", "nodes: [{name: a, host: b}]", "nodes.0.host", False),
        ("settings.yaml", "nodes: [{name: a, value: b}]", "nodes.0.value", False),
        ("settings.yaml", "nodes: [{name: a, host: b}]", "nodes.0.port", True),
        ("settings.ini", "[DEFAULT]\nport = 1\n[live]\nhost = a", "live.port", False),
        ("settings.ini", "[live]\nhost = a", "live.port", True),
        ("settings.properties", "live.host=a", "live.port", True),
    ],
)
def test_keys_in_lists_and_other_formats(check, path, settings, key, fails):
    found = check({path: settings, "a.js": f"{CONFIG}config.get('{key}');"})
    assert bool(failures(found)) == fails


@pytest.mark.parametrize("settings", ["live:\n  host: a\n @\n  port: 1\n", "@\nlive: {port: 1}"])
def test_a_file_that_cannot_be_read_is_named(check, settings):
    (finding,) = check({"settings.yaml": settings, "a.js": CONFIG + "config.get('live.port');"})
    assert finding.status is Status.UNKNOWN
    assert "settings.yaml could not be read (syntax error at line" in finding.evidence


@pytest.mark.parametrize(
    ("touched", "status"),
    [("lib/cart.js", Status.UNKNOWN), ("package.json", Status.FAIL), ("src/login.ts", Status.FAIL)],
)
def test_a_commit_that_leaves_other_uses_of_a_library_only_tidied_up(check, touched, status):
    commit = {"source": Source.COMMIT, "state": State.RECORDED, "files": (touched,)}
    removal = said(Decision(Action.REMOVE, ("jwt",)), **commit)
    (finding,) = check({"lib/a.js": "require('jsonwebtoken');"}, [removal])
    assert finding.status is status


def test_what_is_ruled_out_may_move_but_not_grow(check):
    def statuses(call):
        moved = f"import jwt from 'jsonwebtoken';\nexport function f(id: string) {{\n{call}\n}}"
        found = check({"src/login.ts": None, "src/tokens.ts": moved}, [said(LEAVE_JWT)])
        return {each.status for each in found}

    assert statuses("return jwt.sign(id, 'k');") == {Status.UNKNOWN}
    assert statuses("return jwt.decode(id);") == {Status.FAIL}


def test_a_test_may_expect_what_is_ruled_out_to_be_gone(check):
    test = "import pytest\nwith pytest.raises(ImportError):\n    import jwt\n"
    (finding,) = check({"tests/test_gone.py": test}, [said(LEAVE_JWT)])
    assert finding.status is Status.UNKNOWN


@pytest.mark.parametrize(("arguments", "fails"), [("/* ... */", False), ("", True)])
def test_an_example_may_leave_its_arguments_out(shop, arguments, fails):
    text = f"import {{ validateSession }} from '@/auth/session';\nvalidateSession({arguments});"
    with open_scope(CodeScope(shop.path)) as (code, _, _):
        assert bool(failures(verify_snippets(code, [Snippet(text, "ts")], ()))) == fails
