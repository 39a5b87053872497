"""Reads "Cancel the Postgres upgrade" and 取消升级postgres as "Don't upgrade Postgres"."""

from collections.abc import Sequence

from intents.history.extract.subjects import is_name, terms_of
from intents.history.extract.tables import chinese_verbs, english_verbs, grammar
from intents.history.extract.words import Word
from intents.vocabulary.verbs import Form
from intents.vocabulary.vocabulary import Vocabulary

_VERB_BY_NOUN = {
    "upgrade": "upgrade",
    "downgrade": "downgrade",
    "migration": "migrate",
    "removal": "remove",
    "replacement": "replace",
}


def as_negation(sentence: Sequence[Word], vocabulary: Vocabulary) -> Sequence[Word]:
    """Only of a named thing: 取消删除按钮 removes a button."""
    if not sentence[2:] or sentence[0].text not in grammar()["cancels"]:
        return sentence
    verb, *thing = sentence[1:]
    if sentence[-1].text in _VERB_BY_NOUN:
        lemma = _VERB_BY_NOUN[sentence[-1].text]
        verb, thing = Word(lemma, lemma), list(sentence[1:-1])
    elif not _names_a_change(verb):
        return sentence
    if not any(is_name(term, vocabulary) for term in terms_of(thing, vocabulary)[-1:]):
        return sentence
    negation = "don't" if verb.text.isascii() else "不要"
    return [Word(negation, negation), verb, *thing]


def _names_a_change(word: Word) -> bool:
    verb = chinese_verbs().get(word.text) or english_verbs().get(word.text)
    return bool(verb and not verb.loose and (Form.GERUND in verb.forms or not word.text.isascii()))
