import json
import shutil
import zipfile
from datetime import UTC, datetime, timedelta

import pytest

from bot.chat.slack import export as slack_export

RAISE = "let's raise the redis pool on feat/session"


def lines(*messages):
    return "".join(json.dumps(message) + "\n" for message in messages)


def stored(anchors, *flags):
    return [(i["tag"], i["state"]) for i in json.loads(anchors("intents", "--json", *flags).stdout)]


@pytest.fixture(autouse=True)
def shop(repository):
    repository.commit("Initial commit", {"README": "shop"})
    repository.git("branch", "feat/session")
    return repository


@pytest.fixture
def export(tmp_path):
    def said(second, text, **more):
        return {
            "type": "message",
            "user": "U1",
            "ts": f"170000000{second}.000100",
            "text": text,
        } | more

    thumbs = [{"name": "+1", "users": ["U2", "U3"]}]
    files = {
        "channels.json": [{"id": "C1", "name": "infra"}, {"id": "C2", "name": "运维"}],
        "groups.json": [{"id": "G1", "name": "secret"}],
        "infra/2023-11-14.json": [
            said(1, RAISE),
            said(2, "let's remove kafka", bot_id="B1"),
            said(3, "maybe we should upgrade postgres?", reactions=thumbs),
        ],
        "运维/2023-11-14.json": [said(4, "把超时调大")],
        "secret/2023-11-14.json": [said(5, "let's remove nginx")],
    }
    for name, content in files.items():
        (tmp_path / "export" / name).parent.mkdir(exist_ok=True, parents=True)
        (tmp_path / "export" / name).write_text(json.dumps(content), encoding="utf-8-sig")
    return tmp_path / "export"


def test_lines_are_stored_expired_ones_too_and_only_once(anchors):
    old = (datetime.now(UTC) - timedelta(hours=25)).isoformat()
    given = lines({"text": "let's remove kafka", "ts": old, "id": 1}, {"text": RAISE, "id": 2})
    anchors("replay", "-", stdin=given)
    assert "Stored: 0" in anchors("replay", "-", stdin=given).stdout
    assert stored(anchors, "--branch", "feat/session") == [("increase-redis-pool", "pending")]
    assert stored(anchors, "--all")[0] == ("remove-kafka", "expired")
    silent = json.loads(anchors("digest", "--json").stdout)["silent"]
    assert [intent["tag"] for intent in silent] == ["remove-kafka", "increase-redis-pool"]


def test_a_file_as_people_save_it(anchors, tmp_path):
    saved = (
        '\ufeff{"Text": "let\'s remove kafka", "TS": "2026-01-31 09:30", "user": ""}\r\n\r\n  \r\n'
    )
    (tmp_path / "chat.jsonl").write_bytes(saved.encode())
    anchors("replay", tmp_path / "chat.jsonl")
    [intent] = json.loads(anchors("intents", "--all", "--json").stdout)
    assert intent["expires_at"] == "2026-02-01T09:30:00+00:00"


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b'{"text": "quokka', "not valid JSON"),
        (b'["quokka"]', "should be a JSON object"),
        (b'{"txt": "quokka"}', "text: Field required"),
        (b'{"text": "quokka", "ts": "01/02/2026"}', "write it as 2026-01-31T09:30:00Z"),
        (b'{"text": "quokka", "ts": "0001-01-01T00:00:00+09:00"}', "before 1980"),
        (b'{"text": "quokka", "id": "\\u0000"}', "id: "),
        (b'{"text": "quokka \xff"}', "not UTF-8"),
        (b'{"text": "quokka' + b"a" * 40_000 + b'"}', "at most 40000 characters"),
        (b"[" * 100_000, "nested too deeply"),
        (b'{"text": "quokka", "ts": 2024011509}', "cannot tell what time"),
        (b'{"text": "quokka", "time": "yesterday"}', "cannot tell what time"),
        (b'{"text": "quokka", "date": "2024-01-15", "time": "09:30"}', "several fields"),
    ],
    ids=range(12),
)
def test_a_bad_line_is_named_and_the_others_are_kept(anchors, line, cause):
    result = anchors(
        "replay", "-", stdin=line + b"\n" + lines({"text": RAISE}).encode(), exit_code=2
    )
    [complaint] = result.stderr.splitlines()
    assert complaint.startswith("Error: line 1: ")
    assert cause in complaint
    assert "quokka" not in complaint
    assert stored(anchors) == [("increase-redis-pool", "pending")]


def test_an_old_message_is_old_however_its_time_is_written(anchors):
    spellings = ["20240115093000", 202401150930, "2024/1/15 9:30", "2024年1月15日 09:30"]
    spellings += [1705311000, "1705311000.000000", 1705311000_000, 1705311000_000_000]
    spellings += ["2024-01-15 17:30:00 +0800", "20240115T093000Z", "Mon, 15 Jan 2024 09:30:00 GMT"]
    times = [{"ts": spelled} for spelled in spellings]
    times += [{key: 1705311000} for key in ("timestamp", "Time", "createAt", "sent_at", "发送时间")]
    times += [{"said": "2024-01-15T09:30:00Z"}]
    anchors("replay", "-", stdin=lines(*({"text": "let's remove kafka"} | at for at in times)))
    found = json.loads(anchors("intents", "--all", "--json").stdout)
    assert [each["expires_at"] for each in found] == ["2024-01-16T09:30:00+00:00"] * len(times)


def test_json_is_printed_after_a_bad_line_too(anchors):
    result = anchors("replay", "-", "--json", stdin="{\n" + lines({"text": RAISE}), exit_code=2)
    summary = json.loads(result.stdout)
    assert summary["tags"] == {"increase-redis-pool": 1}
    assert [bad["line"] for bad in summary["bad_lines"]] == [1]


@pytest.mark.parametrize("zipped", [None, ".", "export"])
def test_an_export_is_only_summarised(anchors, export, shop, tmp_path, zipped):
    if zipped:
        root = export if zipped == "." else tmp_path
        export = shutil.make_archive(str(shop.path / "saved"), "zip", root, zipped)
    summary = json.loads(anchors("replay", export, "--json").stdout)
    assert summary["tags"] == {"increase-redis-pool": 1, "upgrade-postgres": 1}
    assert summary["channels"] == {"infra": {"messages": 2, "decisions": 2}}
    assert "increase-timeout" in anchors("replay", export, "--channel", "#运维").stdout
    assert not (shop.path / ".git" / "anchors" / "intents.db").exists()


def test_a_stored_export_keeps_private_channels_private(anchors, export):
    anchors("replay", export, "--store", "--channel", "secret")
    [intent] = json.loads(anchors("intents", "--all", "--json").stdout)
    assert (intent["tag"], intent["channel"]["private"]) == ("remove-nginx", True)


def test_bad_exports(anchors, export, tmp_path):
    def complaint(*arguments):
        [line] = anchors("replay", *arguments, exit_code=2).stderr.splitlines()
        return line

    (tmp_path / "broken.zip").write_text("not a zip")
    assert "not a readable zip" in complaint(tmp_path / "broken.zip")
    assert "No such file" in complaint(tmp_path / "missing.jsonl")
    assert "no channels.json" in complaint(export / "infra")
    assert "no channel nope; it has: infra, secret, 运维" in complaint(export, "--channel", "nope")
    (export / "infra" / "2023-11-15.json").write_text('[{"text": "quokka')
    assert complaint(export).endswith("is not valid JSON (line 1, column 11)")
    with zipfile.ZipFile(tmp_path / "bomb.zip", "w", zipfile.ZIP_DEFLATED) as bomb:
        bomb.writestr("channels.json", " " * (slack_export.MAX_FILE_BYTES + 1))
    assert "is over 32 MiB" in complaint(tmp_path / "bomb.zip")
