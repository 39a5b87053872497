"""The real server over stdio, asked by the SDK's own client."""

import json
import os
import subprocess

import anyio
from mcp import Client, StdioServerParameters

from anchors.pack.tokens import count_tokens
from intents.model import CHAT_LIFETIME, Action, utc_now
from tests.anchors.pack.shop import STORE, intent
from tests.bot.agents.team import decide
from tests.daemon import ANCHORS


def with_server(directory, talk):
    async def main():
        server = StdioServerParameters(
            command=str(ANCHORS), args=["mcp"], cwd=directory, env=dict(os.environ)
        )
        async with Client(server) as client:

            async def ask(tool, fails=False, **arguments):
                result = await client.call_tool(tool, arguments)
                assert result.is_error == fails, result.content
                return result.content[0].text

            await talk(client, ask)

    anyio.run(main)


def test_the_tools(shop):
    times = {"decided_at": utc_now(), "expires_at": utc_now() + CHAT_LIFETIME}
    decide(shop, intent(**times))
    decide(shop, intent(Action.UPGRADE, ("postgres",), branch="main", **times))

    async def talk(client, ask):
        tools = (await client.list_tools()).tools
        assert [tool.name for tool in tools] == [
            "pack",
            "intents",
            "impact",
            "find_symbol",
            "verify",
        ]
        assert all(tool.annotations.read_only_hint and tool.description for tool in tools)
        assert "`increase-redis-pool`: unconfirmed report" in await ask("pack")
        small = await ask("pack", files=["billing/invoice.py"], budget=500)
        assert "def publish(total)" in small
        assert count_tokens(small) <= 500
        (only,) = json.loads(await ask("intents"))["intents"]
        assert (only["tag"], only["status"]) == ("increase-redis-pool", "unconfirmed report")
        affected = json.loads(await ask("impact", path=STORE, symbol="getSession"))["impact"]
        assert ("validateSession", 1) in [(one["symbol"], one["level"]) for one in affected]
        assert json.loads(await ask("find_symbol", name="refund"))["symbols"] == []
        shop.write({f"pay/m{n}.py": f"def refund(order{n}): pass\n" for n in range(53)})
        found = json.loads(await ask("find_symbol", name="refund"))
        assert (found["symbols"][0]["signature"], found["omitted"]) == ("def refund(order0)", 3)
        checked = await ask("verify", code="from pay.m0 import refnd", language="py")
        assert json.loads(checked)["verification_report"][0]["fix"].startswith("Use `refund`")
        shop.write({"pay/late.py": "from pay.m0 import refund\nrefund()\n"})
        stale = json.loads(await ask("verify"))["verification_report"][0]
        assert (stale["status"], stale["file"], stale["line"]) == ("fail", "pay/late.py", 2)
        assert "outside the repository" in await ask("verify", True, code="x", path="../a.py")

    with_server(shop.path / "src", talk)


def test_arguments_stay_text_and_inside_the_repository(shop, tmp_path):
    (tmp_path / "outside.py").write_text("def hidden(): pass\n")
    (shop.path / "door").symlink_to(tmp_path)
    marker = tmp_path / "marker"

    async def talk(_, ask):
        for path in ("../outside.py", "..\\outside.py", "door/outside.py", str(tmp_path), "..::x"):
            assert "outside the repository" in await ask("pack", True, files=[path])
            assert "outside the repository" in await ask("impact", True, path=path)
        for base in (f"--output={marker}", f"$(touch {marker})"):
            assert "not a branch or commit" in await ask("pack", True, base=base)
        for name in ("hidden", "%", "' OR 1=1 --"):
            assert json.loads(await ask("find_symbol", name=name))["symbols"] == []
        assert "no control character" in await ask("pack", True, base="a\0")
        assert "at most 1000" in await ask("find_symbol", True, name="x" * 1001)
        assert "required: name" in await ask("find_symbol", True)
        assert "are: name" in await ask("find_symbol", True, name="a", limit=1)
        assert "of type array" in await ask("pack", True, files="a.py")
        assert "at most 100 entries" in await ask("pack", True, files=["a.py"] * 101)
        assert "too small" in await ask("pack", True, budget=1)
        assert "try getSession" in await ask("impact", True, path=STORE, symbol="getSesion")

    with_server(shop.path, talk)
    assert not marker.exists()


def test_it_greets_with_nothing_heavy_loaded_and_outlasts_bad_messages(shop):
    lines = [
        '{"id": 1, "method": "initialize", "params": {"protocolVersion": "2025-06-18"}}',
        '{"method": "notifications/initialized"}',
        "{",
        "[]",
        '{"id": 2, "method": "resources/list"}',
        '{"id": 3, "method": "tools/call", "params": {"name": "rm"}}',
        '{"id": 4, "method": "tools/list"}',
    ]
    timed = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    sent = {"input": "\n".join(lines), "capture_output": True, "text": True}
    done = subprocess.run([ANCHORS, "mcp"], env=timed, check=True, **sent)
    greeting, *errors, listing = map(json.loads, done.stdout.splitlines())
    assert greeting["result"]["protocolVersion"] == "2025-06-18"
    assert [each["error"]["code"] for each in errors] == [-32700, -32600, -32601, -32602]
    assert len(listing["result"]["tools"]) == 5
    assert not [name for name in ("pydantic", "sqlalchemy", "tree_sitter") if name in done.stderr]


def test_outside_a_repository_it_does_not_start(tmp_path, monkeypatch, anchors):
    monkeypatch.chdir(tmp_path)
    assert "not a git repository" in anchors("mcp", exit_code=2).stderr
