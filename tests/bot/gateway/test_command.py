import httpx
import pytest

from tests.bot.gateway.conftest import GOOD, INVENTED, Gateway
from tests.bot.gateway.process import TOKEN, GatewayProcess
from tests.bot.gateway.test_tool_calls import SHAPES
from tests.canary import CANARY, assert_absent, sightings
from tests.daemon import eventually


def test_no_prompt_or_reply_reaches_the_disk_or_the_log(shop, model, say, tmp_path):
    say()
    (tmp_path / "home").mkdir()
    places = dict.fromkeys(("HOME", "TMPDIR", "XDG_CACHE_HOME"), tmp_path / "home")
    process = GatewayProcess(shop.path, model.url, places | {"ANCHORS_LOG_LEVEL": "debug"})
    secret = {"messages": [{"role": "user", "content": CANARY}]}
    in_every_language = "".join(
        f"\n{CANARY}/a.{ending}\n```{ending}\n{code}\n```\n"
        for ending, code in {
            "py": f"from billing.invoice import {CANARY}\ndef {CANARY}_2(): ...",
            "ts": f"import {{ a }} from './{CANARY}'\nexport function {CANARY}() {{}}",
            "go": f"package {CANARY}\nfunc {CANARY}() {{}}",
            "yaml": f"{CANARY}: 1",
        }.items()
    )
    with process, httpx.Client(verify=False, timeout=60) as http:
        gateway = Gateway(None, process.url.removesuffix("/v1"), http)
        model.texts = [GOOD.replace("allowed", CANARY)]
        assert sightings(gateway.ask(**secret).model_dump())
        assert list(gateway.ask(stream=True, **secret))[-1].verification_report
        model.texts = [INVENTED + in_every_language]
        assert sightings(gateway.refusal(**secret).body)
        for shape in SHAPES.values():
            model.texts, model.tool_calls = [None], [shape(f"import {{ {CANARY} }} from './token'")]
            assert sightings(gateway.refusal(**secret).body)
        model.tool_calls = []
        for field in ("repository", "branch", "pack"):
            gateway.refusal({field: CANARY}, **secret)
        gateway.post(f"{{{CANARY}", f"/v1/chat/completions?{CANARY}")
        gateway.post("{}", f"/{CANARY}", token=CANARY)
        for status in (200, 500):
            model.answer_with(CANARY.encode(), status)
            gateway.refusal(**secret)
        model.stall_after(CANARY)
        with gateway.ask(stream=True, **secret) as stream:
            next(stream)
        eventually(model.abandoned.is_set)
        assert_absent(tmp_path)
        assert process.terminate() == 0
    assert sightings(model.requests)
    assert "refused a request: verification_failed" in process.log
    assert " error " not in process.log
    assert TOKEN not in process.log
    assert_absent(tmp_path, process.log)


@pytest.mark.parametrize(
    ("token", "options", "complaint"),
    [
        ("", [], "ANCHORS_GATEWAY_TOKEN needs at least 16"),
        (TOKEN, ["--upstream", "127.0.0.1:8000"], "should be a base URL"),
        (TOKEN, ["--upstream", "http://me:secret@127.0.0.1/v1"], "no credentials"),
        (TOKEN, ["--budget", "5"], "too small"),
        (TOKEN, [], "not in a git repository"),
    ],
)
def test_it_does_not_start_badly_set_up(
    anchors, model, tmp_path, monkeypatch, token, options, complaint
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ANCHORS_GATEWAY_TOKEN", token)
    result = anchors("gateway", "--port", "0", "--upstream", model.url, *options, exit_code=2)
    assert complaint in result.stderr
