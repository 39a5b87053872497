"""A week of sixty people, 25 repositories and 500 branches, as the team sees it."""

import re
import shutil
from contextlib import closing
from datetime import timedelta

import pytest
from sqlalchemy import MetaData

from intents.store.store import Store
from tests.canary import CANARY, assert_absent
from tests.fakes import slack_api
from tests.fakes.slack_blocks import controls, label_of, shown
from tests.team.serve import MONDAY
from tests.team.services import CHARGE, NAMES, SETTINGS, pool, postgres, smtp
from tests.team.world import INSIDERS, PEOPLE, World

POOL, POSTGRES, FREEZE = "increase-redis-pool", "avoid-upgrade-postgres", "freeze-payments"
SMTP, MEMORY, KAFKA = "decrease-smtp-timeout", "increase-memory-limit", "remove-kafka"
NGINX, GRAFANA = "increase-nginx-worker-connection", "upgrade-grafana"
# What "Another key" makes of SMTP.
IDLE = "decrease-smtp-idle-seconds"
SMALL_TALK = ("good morning", "thanks!", "who is on call today?", "lunch at noon?", "how are you?")
ONLOOKER = PEOPLE[49]
# Quoted, so that the reader is left with plain words.
QUOTE = f"\n&gt; the password is {CANARY}"


@pytest.mark.timeout(900)
def test_a_week_of_the_team(tmp_path, store_url):
    week = Week(tmp_path, store_url)
    with week:
        week.monday_what_was_said_before_the_first_start_finds_its_key()
        week.monday_speakers_see_what_was_understood()
        week.monday_one_repository_does_its_part()
        week.tuesday_chat_alone_lasts_24_hours()
        week.tuesday_git_goes_against_decisions()
        week.wednesday_repositories_come_go_and_are_renamed()
        week.wednesday_a_broken_and_a_limited_repository_cost_only_themselves()
        week.thursday_a_suspended_app_costs_no_chat()
        week.thursday_slacks_limits_cost_only_a_reply()
        week.thursday_the_freeze_holds_to_its_date()
        week.friday_a_revoked_slack_token_costs_no_sync_and_no_message()
        week.friday_the_digest_sums_up_the_week()
        week.sunday_no_text_was_kept()


class Week(World):
    def __init__(self, folder, store_url):
        super().__init__(folder, store_url)
        # By tag. And all that the bot showed anybody, to search for the canary.
        self.numbers, self.seen = {}, []

    def monday_what_was_said_before_the_first_start_finds_its_key(self):
        self.clock.now = MONDAY - timedelta(hours=1)
        self.slack.say(
            self.ops, "let's raise the nginx worker connections", PEOPLE[9], deliver=False
        )
        self.clock.now = MONDAY
        self.start(ANCHORS_LOG_LEVEL="debug")

        assert "nginx.worker_connections" in self.line(NGINX)
        assert self.places(NGINX) == ["gateway"]
        assert "From commits and pull requests: 500." in self.status()
        assert self.slack.ephemerals == []

    def monday_speakers_see_what_was_understood(self):
        self.at("Monday", "09:00")
        self.chatter(self.infra)
        thread = self.say(PEOPLE[1], self.infra, f"why was {CANARY} slow last night?").ts
        reply = self.decide(0, self.infra, "let's raise the redis pool", POOL, thread=thread)
        assert reply["thread_ts"] == thread
        assert f"`redis.pool_size` in `{SETTINGS}` · api, jobs, search" in shown(reply)
        assert [*map(label_of, controls(reply))][:4] == ["Right", "Wrong", "Keep", "Another key"]
        assert "· confirmed" in self.press(reply, "Right")

        self.press(self.decide(1, self.infra, "don't upgrade postgres", POSTGRES), "Keep")
        reply = self.decide(2, self.ops, "Code freeze on payments till Thursday", FREEZE)
        assert "kept until Thursday" in self.press(reply, "Keep until Thursday")
        reply = self.decide(3, self.infra, "let's lower the smtp timeout", SMTP)
        assert "`smtp.idle_seconds`" in self.press(reply, "Another key", typed="idle")
        reply = self.decide(4, self.infra, "let's raise the memory limit", MEMORY)
        assert self.places(MEMORY) == sorted(NAMES)
        assert listed(self.status()).count(MEMORY) == 1
        self.press(reply, "Wrong")
        self.decide(50, self.security, "let's remove kafka", KAFKA)

        assert self.pack("api") == self.pack("search") == {POOL: self.numbers[POOL]}
        assert self.pack("ledger").keys() == {POSTGRES}
        assert self.pack("admin") == {}
        for see in (self.status, self.home_of):
            assert [tag for tag in (POOL, MEMORY, KAFKA) if tag in see(ONLOOKER)] == [POOL]
            assert KAFKA in see(INSIDERS[1])
        assert self.slack.posts == self.slack.ephemerals == []

    def monday_one_repository_does_its_part(self):
        self.at("Monday", "15:00")
        assert self.decision(POOL)["silent"]
        self.push("api", "main", "Tidy up", pool(20))
        self.sync()
        assert not self.decision(POOL)["silent"]
        assert "done in api · still to do in jobs, search" in self.line(POOL)
        assert len(self.sync()) <= len(NAMES)

        digests = self.evening("Monday")
        assert listed(digests[self.infra]) == [POOL, IDLE]
        assert "to do in jobs, search · done in api" in digests[self.infra]
        assert "Rules that hold: 1." in digests[self.infra]
        assert (listed(digests[self.ops]), listed(digests[self.security])) == ([NGINX], [KAFKA])

    def tuesday_chat_alone_lasts_24_hours(self):
        self.at("Tuesday", "08:59")
        assert IDLE in self.pack("mailer")
        self.at("Tuesday", "09:01")
        assert self.pack("mailer") == self.pack("jobs") == {}
        in_force, expired = self.status().split("Recently expired")
        assert (IDLE in in_force, IDLE in expired) == (False, True)
        assert (POSTGRES in in_force, FREEZE in in_force) == (True, True)

    def tuesday_git_goes_against_decisions(self):
        self.chatter(self.ops)
        self.decide(5, self.infra, "let's upgrade grafana", GRAFANA)
        self.at("Tuesday", "14:00")
        upgrade = self.push("ledger", "work-3", "Refresh the images", postgres(16))
        thaw = self.push("shop", "work-7", "Round the fee", {CHARGE: "def charge():\n    pass\n"})
        self.sync()

        digests = self.evening("Tuesday")
        against, to_do = digests[self.infra].split("Decided, and not done")
        assert (listed(against), listed(to_do)) == ([POSTGRES], [GRAFANA])
        assert "Git goes against these" in against
        assert f"commit {upgrade[:7]}> (ledger, work-3) upgraded" in against
        assert listed(digests[self.ops]) == [FREEZE]
        assert f"commit {thaw[:7]}> (shop, work-7) changed `{CHARGE}`" in digests[self.ops]
        assert self.security not in digests

    def wednesday_repositories_come_go_and_are_renamed(self):
        self.at("Wednesday", "09:00")
        self.projects["sessions"] = self.host("sessions", pool(5))
        self.projects["search"].is_archived = True
        self.projects["ledger"].path = "acme/books"
        self.app.revoke_tokens()
        self.sync()

        assert self.failing() == []
        assert self.places(POSTGRES) == ["books"]
        assert self.pack("books")[POSTGRES] == self.numbers[POSTGRES]
        assert POSTGRES in self.status(ONLOOKER, "--repository books")
        self.chatter(self.infra)
        reply = self.decide(6, self.ops, "let's raise the redis pool", POOL)
        assert "· api, jobs, sessions" in shown(reply)
        self.press(reply, "Keep")

    def wednesday_a_broken_and_a_limited_repository_cost_only_themselves(self):
        self.at("Wednesday", "14:00")
        self.push("mailer", "main", "Tune mail", smtp(20))
        mailer = self.projects["mailer"].repository
        blob = mailer.git("rev-parse", f"HEAD:{SETTINGS}")
        self.lost = mailer.path / ".git" / "objects" / blob[:2] / blob[2:]
        shutil.move(self.lost, self.lost.with_suffix(".lost"))
        self.projects["gateway"].open("work-1", "Disable caching")
        self.github.fail_next(429, headers={"Retry-After": 900}, path="gateway/pulls")
        self.push("sessions", "main", "Tidy up", pool(8))
        self.sync()

        assert self.failing() == ["gateway", "mailer"]
        assert "done in sessions · still to do in api, jobs" in self.line(POOL)
        digests = self.evening("Wednesday")
        assert {channel: listed(each) for channel, each in digests.items()} == {self.ops: [POOL]}

    def thursday_a_suspended_app_costs_no_chat(self):
        self.at("Thursday", "09:00")
        self.app.is_suspended = True
        assert len(self.sync()) <= 2

        assert "These failed to sync too: " in self.status()
        assert self.failing()[0].startswith("acme/")
        assert "is suspended on acme" in self.status()
        self.chatter(self.ops)
        reply = self.decide(7, self.infra, "let's lower the smtp timeout", SMTP)
        assert f"`smtp.timeout` in `{SETTINGS}` · mailer" in shown(reply)
        self.press(reply, "Right")
        self.app.is_suspended = False
        shutil.move(self.lost.with_suffix(".lost"), self.lost)

    def thursday_slacks_limits_cost_only_a_reply(self):
        self.at("Thursday", "11:00")
        for method in ("chat.postEphemeral", "reactions.add"):
            self.slack.limit(method, retry_after=3_600)
        self.say(PEOPLE[8], self.infra, f"let's raise the memory limit{QUOTE}")
        self.daemon.wait_for_log("chat.postEphemeral: ratelimited")

        assert MEMORY in self.pack("admin")
        home = self.slack.open_home(PEOPLE[8])
        assert shown(home).index(MEMORY) < shown(home).index(SMTP)
        self.slack.press(home, "Wrong", PEOPLE[8])
        assert self.pack("admin") == {}
        self.slack.limit("chat.postMessage")
        assert listed(self.evening("Thursday")[self.infra]) == [SMTP]

    def thursday_the_freeze_holds_to_its_date(self):
        self.at("Thursday", "23:59")
        assert self.pack("shop").keys() == {FREEZE}
        self.at("Friday", "00:00")
        assert self.pack("shop") == {}

    def friday_a_revoked_slack_token_costs_no_sync_and_no_message(self):
        self.at("Friday", "09:00")
        self.slack.failures["apps.connections.open"] = "token_revoked"
        self.slack.drop_sockets()
        self.daemon.wait_for_log("token_revoked")
        self.slack.say(self.ops, f"let's upgrade nginx{QUOTE}", PEOPLE[9], deliver=False)
        self.push("jobs", "main", "Tidy up", pool(30))
        self.sync()
        assert self.decision(POOL)["done_in"] == ["jobs", "sessions"]

        before = self.daemon.log.count("caught up with Slack")
        self.slack.failures.clear()
        self.daemon.eventually(lambda: self.daemon.log.count("caught up with Slack") > before)
        assert "#ops" in self.line("upgrade-nginx")
        assert self.failing() == []

    def friday_the_digest_sums_up_the_week(self):
        digests = self.evening("Friday")
        # Today's change was also a part of Monday's decision.
        assert listed(digests[self.infra]) == [POOL]
        assert "done in api, jobs" in digests[self.infra]
        week = ": {} noted, of which people confirmed {}, corrected {} and dismissed {}."
        assert week.format(7, 3, 1, 2) in digests[self.infra]
        assert week.format(4, 2, 0, 0) in digests[self.ops]
        assert 'anchors_decisions_last_week{verdict="dismissed"} 2.0' in self.metrics()
        assert self.slack.impatient_calls == 0

    def sunday_no_text_was_kept(self):
        assert self.evening("Sunday") == {}
        metrics = self.metrics()
        assert 'outcome="failed"' not in metrics
        # Killed, so that it tidies nothing away.
        self.daemon.kill()
        with closing(Store(self.store_url)) as store, store.database.reading() as connection:
            (schema := MetaData()).reflect(connection)
            rows = str([connection.execute(each.select()).all() for each in schema.sorted_tables])
        assert "postgres" in rows
        assert "Traceback" not in self.daemon.log
        assert not any(secret in self.daemon.log for secret in ("ghs_", slack_api.BOT_TOKEN))
        assert_absent(self.home.parent, rows, self.daemon.log, metrics, self.seen, self.slack.posts)

    def chatter(self, channel):
        for number, person in enumerate(PEOPLE):
            self.say(person, channel, SMALL_TALK[number % len(SMALL_TALK)] + QUOTE)

    def decide(self, speaker, channel, words, tag, **more):
        """The reply, which only the speaker gets."""
        self.say(PEOPLE[speaker], channel, words + QUOTE, **more)
        self.seen.append(reply := self.slack.reply_to(PEOPLE[speaker]))
        assert listed(shown(reply)) == [tag]
        self.numbers[tag] = int(re.search(r"\[(\d+)\]", shown(reply))[1])
        return reply

    def press(self, reply, label, **more):
        self.seen.append(redrawn := self.slack.press(reply, label, reply["user"], **more))
        return shown(redrawn)

    def status(self, person=ONLOOKER, filters=""):
        self.seen.append(words := self.slack.ask(f"status {filters}", person))
        assert words.startswith("Decisions in force\n"), "it takes more than one message"
        return words

    def home_of(self, person):
        self.seen.append(view := self.slack.open_home(person))
        return shown(view)

    def line(self, tag):
        in_force = re.split("Conflicts|Recently expired", self.status())[0]
        start = f"[{self.decision(tag)['id']}] `{tag}`"
        [line] = [each for each in in_force.splitlines() if each.startswith(start)]
        return line

    def failing(self):
        return re.findall(r"Sync of (\S+) failed", self.status())

    def decision(self, tag):
        """The newest with this tag."""
        return next(each for each in self.api("/v1/status")["decisions"] if each["tag"] == tag)

    def places(self, tag):
        return sorted(place["repository"] for place in self.decision(tag)["places"])

    def pack(self, repository):
        """The decisions from chat that an agent is given there: their numbers, by tag."""
        self.seen.append(briefing := self.api("/v1/briefing", repository=repository))
        return {each["tag"]: each["id"] for each in briefing["intents"] if each["source"] == "chat"}

    def metrics(self):
        return self.daemon.get("/metrics").text


def listed(words):
    """The tag of each line that is about a decision."""
    return re.findall(r"^\[\d+\] `([\w-]+)`", words, re.MULTILINE)
