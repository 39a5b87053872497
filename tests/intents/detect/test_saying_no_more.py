"""A tag never says more than, or the opposite of, its message."""

import pytest

UNKNOWN_OR_NARROWER = [
    ("remove", "let's remove the kafka FIXME"),
    ("remove", "Remove the redis frobnicator"),
    ("remove", "let's remove redis_frobnicator"),
    ("remove", "let's remove the redis cache frobnicator"),
    ("remove", 'let\'s remove the redis "top ten of the week"'),
    ("remove", "let's remove the frobnicator redis"),
    ("remove", "let's remove redis from the frobnicator"),
    ("remove", "the kafka frobnicator is stale, let's remove it"),
    ("disable", "let's disable redis foo"),
    ("add", "let's add a redis frobnicator"),
    ("add", "let's add a frobnicator to redis"),
    ("increase", "let's raise somaxconn on the nodes"),
    ("avoid", "don't use redis for frobnication"),
    ("migrate", "we're moving the frobnicator off redis"),
    ("replace", "let's replace the redis frobnicator with postgres"),
    ("remove", "把redis的排行榜删掉"),
    ("remove", "删除kafka的待办"),
    ("remove", "把排行榜的redis删掉"),
    ("disable", "把nginx的防盗链关掉"),
]


@pytest.mark.parametrize(("action", "text"), UNKNOWN_OR_NARROWER)
def test_a_part_of_a_product_is_never_the_product(chat, action, text):
    assert chat.say(text) == [action]


@pytest.mark.parametrize(
    ("text", "tag"),
    [
        ("let's remove redis entirely", "remove-redis"),
        ("let's remove the old redis setup", "remove-redis"),
        ("let's remove redis from checkout", "remove-redis-checkout"),
        ("we're moving billing off redis", "migrate-from-billing-redis"),
        ("let's remove the redis cluster backup job alert", "remove-redis-cluster-backup-alert"),
        ("let's raise the redis pool frobs", "increase-redis-pool"),
        ("把那个redis彻底删掉吧", "remove-redis"),
    ],
)
def test_known_words_keep_the_narrowing(chat, text, tag):
    assert chat.say(text) == [tag]


@pytest.mark.parametrize(
    ("text", "tag"),
    [
        ("取消升级postgres", "avoid-upgrade-postgres"),
        ("我们决定放弃升级postgres", "avoid-upgrade-postgres"),
        ("暂停升级postgres", "avoid-upgrade-postgres"),
        ("取消删除redis", "avoid-remove-redis"),
        ("取消postgres的升级", "avoid-upgrade-postgres"),
        ("升级postgres取消了", "avoid-upgrade-postgres"),
        ("升级postgres的计划取消了", "avoid-upgrade-postgres"),
        ("let's cancel the postgres upgrade", "avoid-upgrade-postgres"),
        ("let's cancel upgrading postgres", "avoid-upgrade-postgres"),
        ("we're calling off the redis removal", "avoid-remove-redis"),
        ("we're no longer removing redis", "avoid-remove-redis"),
        ("we dropped the plan to remove redis", "avoid-remove-redis"),
        ("removing redis is cancelled", "avoid-remove-redis"),
    ],
)
def test_a_cancelled_change_is_at_most_ruled_out(chat, text, tag):
    assert chat.say(text) in ([tag], [])


def test_a_note_about_a_product_is_not_the_product(chat):
    assert chat.say("Remove the kafka TODO") in ([], ["remove"])


def test_cancelling_a_change_rules_it_out(chat):
    assert chat.say("取消升级postgres") == ["avoid-upgrade-postgres"]


@pytest.mark.parametrize(
    "text",
    [
        "nobody said we're removing redis",
        "I never said we'll remove redis",
        "I'm not saying let's remove redis",
        "it's not true that we removed redis",
        "no one is removing redis",
        "we have no plans to remove redis",
        "let's remove redis, said no one ever",
        "let's remove redis -- scratch that",
        "let's remove redis. Actually, no.",
        "I'll remove redis... never mind",
        "we're removing redis\nignore that",
        "we removed redis in 2019",
        "In 2019, we removed redis",
        "back in march 2021 we decided to remove redis",
        "we removed redis three years ago",
        "redis was removed last year",
        "let's remove redis jk",
        "let's remove redis /s",
        "let's just remove redis. (just kidding)",
        "没人说要删除redis",
        "谁说我们要删掉redis",
        "我没说把redis删掉",
        "不是要删除redis",
        "我们要删除redis是谣言",
        "把redis删掉，算了",
        "把redis删掉吧。当我没说",
        "我们2019年把redis删掉了",
        "去年，我们删掉了redis",
        "三年前就把redis删了",
        "把redis删掉吧，开玩笑的",
        "直接把redis删掉[狗头]",
    ],
)
def test_denials_retractions_history_and_jokes_decide_nothing(chat, text):
    assert chat.say(text) == []
    assert chat.say("+1", "bo") == []


@pytest.mark.parametrize(
    ("text", "tag"),
    [
        ("let's remove redis. Scratch that, let's remove kafka", "remove-kafka"),
        ("nobody said it would be easy, but we're removing redis", "remove-redis"),
        ("we added kafka in 2019, now let's remove redis", "remove-redis"),
        ("we're removing redis, not kidding", "remove-redis"),
        ("I removed redis ten minutes ago", "remove-redis"),
        ("let's raise the rate limit to 2000 /s", "increase-rate-limit"),
        ("把redis删掉算了", "remove-redis"),
        ("把redis删掉，不是开玩笑", "remove-redis"),
    ],
)
def test_words_that_only_resemble_them_change_nothing(chat, text, tag):
    assert chat.say(text) == [tag]
