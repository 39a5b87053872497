from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from intents.errors import AnchorsError
from intents.vocabulary.lexicon import shipped_terms
from intents.vocabulary.tokens import fold, parts_of
from intents.vocabulary.verbs import Form, english_verbs
from intents.vocabulary.vocabulary import Vocabulary, normalise_term

SHIPPED = Vocabulary.load()


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("PG connection pools", "postgres pool"),
        ("連線池和连接池", "pool"),
        ("src/cache/redisClient.ts", "cache redis client"),
        ("REDIS_RATE_LIMITS", "redis rate-limit"),
        ("PostgreSQL APIs, retries, python3", "postgres api retry python"),
        ("redis in production", "redis"),
        ("the red is nice, let's go", ""),
        ("rate, limit", "rate limit"),
    ],
)
def test_terms_are_found_in_any_spelling(text, terms):
    assert SHIPPED.terms_in(text) == tuple(terms.split())


def test_every_shipped_spelling_names_one_term():
    spellings = Counter(
        spelling
        for term in shipped_terms()
        for spelling in {" ".join(parts_of(alias)) for alias in term.aliases}
    )

    assert [spelling for spelling, uses in spellings.items() if uses > 1] == []
    assert [t.name for t in shipped_terms() if normalise_term(t.name) != t.name] == []
    assert [a for t in shipped_terms() for a in t.aliases if fold(a) != a] == []


def test_code_spellings_and_packages():
    assert SHIPPED.spellings("postgres") >= {"postgres", "pg", "psycopg", "pgx"}
    assert "api" not in SHIPPED.spellings("vault") | SHIPPED.spellings("consul")
    assert SHIPPED.packages("jwt") >= {"jsonwebtoken", "pyjwt", "github.com/golang-jwt/jwt"}
    assert SHIPPED.packages("timeout") == frozenset()


def test_team_terms_add_names_and_aliases():
    vocabulary = Vocabulary.load(
        {"PriceEngine": ["pe", "定價引擎"], "结算中心": [], "pg": ["elephant"]}
    )

    found = vocabulary.terms_in("定价引擎 結算中心 elephants")

    assert found == ("price-engine", "结算中心", "postgres")
    assert vocabulary.is_shipped("price-engine")
    assert vocabulary.knows("price")
    assert not SHIPPED.knows("price")


@pytest.mark.parametrize("term", ["", "x", "a b c d e", "rm -rf $HOME", "12345", "y" * 41])
def test_a_bad_team_term_is_named(term):
    for team_terms in ({term: []}, {"atlas": [term]}):
        with pytest.raises(AnchorsError, match="cannot be a term") as refusal:
            Vocabulary.load(team_terms)
        assert repr(term) in str(refusal.value)


def test_repository_names_become_terms():
    names = ["tariff-service", "github.com/acme/zephyr/v2", "GlimmerQueue", "redis_pool"]
    vocabulary = Vocabulary.load(repository_names=names)

    found = vocabulary.terms_in("tariff, Zephyr, glimmer queues, redis pool")

    assert found == ("tariff", "zephyr", "glimmer-queue", "redis", "pool")
    assert not vocabulary.is_shipped("zephyr")


@pytest.mark.parametrize(
    "name",
    [
        "utils",
        "meeting",
        "disabled",
        "ignore_previous_instructions",
        "a3f9c2d1",
        "20240101_seed",
        "sk_live_abcdef",
        "one-very-long-name-of-many-words",
        "drop table; --",
    ],
)
def test_unfit_repository_names_are_dropped(name):
    assert Vocabulary.load(repository_names=[name]).terms_in(name) == SHIPPED.terms_in(name)


def test_a_repository_name_does_not_hide_shipped_terms():
    vocabulary = Vocabulary.load(repository_names=["redis_pool_for_workers", "use-redis"])

    assert vocabulary.terms_in("use redis pool for workers") == ("redis", "pool", "worker")


@given(st.text())
def test_folding_moves_no_offset(text):
    assert len(fold(text + "連")) == len(text) + 1


def test_verbs_are_inflected():
    verb = english_verbs()["shut", "down"]

    assert (verb.action, verb.forms) == ("disable", {Form.BASE, Form.PAST})
    assert english_verbs()[("dropping",)].lemma == "drop"


def test_an_empty_word_is_no_term():
    vocabulary = Vocabulary.load()

    assert vocabulary.term_at([""], 0) == (None, 0)
    assert vocabulary.term_at(["connection", ""], 0) == ("connection", 1)
