"""From a freeze in chat to the pack, the check, the commit that breaks it, and its lifting."""

from tests.scenarios.test_settings_loop import Loop

COMPOSE = "services:\n  payments:\n    image: pay:{}\n  web:\n    image: web:{}\n"
FILES = {
    "compose.yml": COMPOSE.format(1, 1),
    **{f"payments/{name}.txt": f"{name}\n" * 9 for name in ("edited", "gone", "leaving")},
    "web/arriving.txt": "arriving\n" * 9,
    "payments-old.txt": "a namesake\n",
}


def test_every_kind_of_change_in_a_frozen_service_is_reported_until_it_is_lifted(
    repository, anchors
):
    loop = Loop(repository, anchors)
    loop.start(FILES)
    assert loop.say("Code freeze on payments till Monday")["tag"] == "freeze-payments"
    repository.branch("feat/fees", "main")
    repository.write({"compose.yml": COMPOSE.format(1, 2), "payments-old.txt": "changed\n"})
    assert loop.pack()[0]["binds"] == ["payments/::*", "compose.yml::services.payments.*"]
    assert "no change to payments/, compose.yml" in anchors("compress").stdout
    assert loop.objections() == []

    repository.git("rm", "payments/gone.txt")
    repository.git("mv", "payments/leaving.txt", "web/leaving.txt")
    repository.git("mv", "web/arriving.txt", "payments/arriving.txt")
    files = {"payments/edited.txt": "edited\nmore\n", "payments/new.png": "\0new\n"}
    state = loop.commit("feat/fees", files | {"compose.yml": COMPOSE.format(2, 2)}, "fix payments")
    assert state == "pending"
    assert "conflicts with" in anchors("status").stdout
    assert {each["status"] for each in loop.objections()} == {"unknown"}
    anchors("confirm", "freeze-payments")
    found = loop.objections(exit_code=1)
    assert all("against `freeze-payments`" in each["evidence"] for each in found)
    assert [each["evidence"].partition(" while")[0] for each in found] == [
        "`compose.yml::services.payments.image` is changed",
        "`payments/arriving.txt` is moved from `web/arriving.txt`",
        "`payments/edited.txt` is changed",
        "`payments/gone.txt` is deleted",
        "`payments/new.png` is added",
        "`web/leaving.txt` is moved from `payments/leaving.txt`",
    ]

    anchors("keep", "1", "--until", "3", "days")
    loop.say("lifting the freeze on payments")
    assert loop.objections() == []


def test_gits_record_of_a_change_for_two_hours_guards_it_no_longer(repository, anchors):
    loop = Loop(repository, anchors)
    loop.start({"config.yaml": "tracing:\n  enabled: true\n"})
    named_end = loop.say("disable tracing for 2 hours")["named_end"]
    assert loop.commit("quiet", {"config.yaml": "tracing:\n  enabled: false\n"}) == "recorded"
    loop.merge("quiet")
    assert loop.decisions()[0]["expires_at"] == named_end
