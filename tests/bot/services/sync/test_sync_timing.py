"""Over random histories, what becomes of a decision does not depend on when syncs happen."""

import random
from dataclasses import replace

import pytest

from intents.model import Source, State
from tests.bot.services.sync.team import Team

SEEDS = (7, 14, 20, 43)
STEPS = 24
SUBJECTS = [
    *("tracing", "sentry", "kafka", "redis", "postgres", "nginx", "memcached", "grafana"),
    *("prometheus", "mysql", "consul", "vault", "jenkins", "rabbitmq", "mongodb", "jaeger"),
]


@pytest.fixture
def store_url(tmp_path):
    return f"sqlite:///{tmp_path / 'intents.db'}"


class History:
    """One repository, watched by stores that sync at different times."""

    def __init__(self, team, others, seed):
        self.team, self.others = team, others
        self.random = random.Random(seed)
        self.numbers = iter(range(1000))
        self.branches, self.decided, self.log = [], [], []
        # The decisions of each branch that has been neither merged nor deleted since.
        self.safe = {}

    def step(self):
        name = self.random.choice(self.branches or [None])
        steps = [self.cut, self.decide, self.decide, self.work, self.work, self.work]
        steps += [self.land, self.land, self.update, self.revert, self.rename, self.wait]
        step = self.random.choice(steps) if name else self.cut
        self.log.append((step.__name__, name, step(name)))

    def own(self, name):
        return self.team.git.git("rev-list", "--no-merges", f"main..{name}").split()

    def cut(self, parent):
        name = f"work-{next(self.numbers)}"
        start = self.random.choice([parent or "main", "main"])
        self.team.run("branch", name, start)
        self.branches.append(name)
        self.safe[name] = []
        return name, start

    def decide(self, name):
        if len(self.decided) == len(SUBJECTS):
            return None
        branch = self.random.choice([name, name, name, None])
        subject = SUBJECTS[len(self.decided)]
        kept = {"state": State.KEPT, "kept": True, "expires_at": None}
        changes = kept if branch and self.random.random() < 0.5 else {}
        intent = self.team.decide(f"enable {subject}", branch, **changes)
        for other in self.others:
            other.store.corrections.add(replace(intent, id=None), self.team.clock())
        self.decided.append(subject)
        self.safe.get(branch, []).append(subject)
        return subject, branch, bool(changes)

    def work(self, name):
        name = self.random.choice([name] * 5 + ["main"])
        subject = self.random.choice([*self.decided[-3:], "metrics", "metrics"])
        self.team.commit_on(name, f"Enable {subject}", {f"{next(self.numbers)}.txt": name})
        return name, subject

    def land(self, name):
        if not self.team.git.git("diff", "--name-only", "--diff-filter=A", "main", name):
            return None
        way = self.random.choice(["--no-ff", "--ff", "--squash"])
        self.team.run("merge", way, "--no-edit", name)
        if way == "--squash":
            self.team.run("commit", "--no-edit", "--allow-empty")
        # A branch that others were stacked on lands with them.
        for each in self.team.run("branch", "--format=%(refname:short)", "--merged", name).split():
            if each == name or self.has_worked(each):
                self.safe[each] = []
        if deleted := self.random.random() < 0.5:
            self.team.run("branch", "-D", name)
            self.branches.remove(name)
        return way, deleted

    def has_worked(self, name):
        return "commit" in self.team.git.git("reflog", "--format=%gs", name)

    def update(self, name):
        self.team.git.switch(name)
        self.team.run("merge", "--no-edit", "main")
        self.team.git.switch("main")

    def revert(self, name):
        if self.has_worked(name) and self.own(name)[:1] == [self.team.run("rev-parse", name)]:
            self.team.git.switch(name)
            self.team.run("revert", "--no-edit", "HEAD")
            self.team.git.switch("main")
            return True
        return None

    def rename(self, name):
        new = f"renamed-{next(self.numbers)}"
        self.team.run("branch", "-m", name, new)
        self.branches[self.branches.index(name)] = new
        self.safe[new] = self.safe.pop(name)
        return new

    def wait(self, _):
        self.team.clock.advance(hours=self.random.choice([1, 6]))


def outcome(team, branches):
    told = {name: team.told(name) for name in ("main", *branches)}
    return {
        each.tag: (
            each.state,
            each.ref and each.expires_at,
            [name for name in told if each.id in told[name]],
        )
        for each in team.intents(Source.CHAT)
    }


@pytest.mark.parametrize("seed", SEEDS)
def test_syncing_always_sometimes_or_only_at_the_end(team, tmp_path, seed):
    others = [Team(team.git, f"sqlite:///{tmp_path / name}", team.clock) for name in "ab"]
    history = History(team, others, seed)
    for _ in range(STEPS):
        history.step()
        for each in [team, others[0]] if history.random.random() < 0.3 else [team]:
            assert each.sync_once().problem is None
    for each in others:
        assert each.sync_once().problem is None

    always, *rest = [outcome(each, history.branches) for each in (team, *others)]
    for each in others:
        each.close()

    assert rest == [always, always], history.log
    for name in history.branches:
        for subject in history.safe[name]:
            state, _, reach = always[f"enable-{subject}"]
            assert name in reach or state is State.EXPIRED, history.log
