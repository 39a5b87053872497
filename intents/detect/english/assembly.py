"""Puts a verb, its subject and its predicate together as one clause."""

from collections.abc import Sequence
from dataclasses import replace

from intents.detect.amounts import names_version
from intents.detect.clause import Clause, Frame
from intents.detect.english.frames import VerbGroup
from intents.detect.english.objects import Predicate
from intents.detect.verbs import english_verbs, verb_cues
from intents.detect.words import Word, roles_in
from intents.model import Action
from intents.vocabulary.verbs import Form, Verb

LONGEST_USUAL_SUBJECT = 4
_VALUES = ("number", "true", "false", "required")


def assemble(
    words: Sequence[Word], index: int, group: VerbGroup, frame: Frame, predicate: Predicate
) -> Clause:
    verb = _with_particle(words[index], predicate)
    clause = Clause(
        "en",
        verb.action,
        verb.lemma,
        frame,
        start=words[group.start].tokens[0].start,
        end=words[predicate.end - 1].tokens[-1].end,
        verb_at=words[index].tokens[0].start,
        negated=not group.roles.isdisjoint({"not", "cannot"}),
        theme=predicate.slot("theme"),
        source=predicate.slot("source"),
        target=predicate.slot("target"),
        scope=predicate.slot("scope"),
        rival=predicate.slot("rival"),
        words=list(words[group.start : predicate.end]),
        earlier=list(words[: group.start]),
        cues={*verb_cues(verb)},
    )
    if any(word.text == "by" for word in clause.words):
        clause.cues.add("by")
    _place_subject(clause, group, verb)
    _place_partner(clause, predicate)
    _place_amount(clause)
    if clause.frame is Frame.HEADLINE and "subject:acts" in clause.cues:
        clause.frame = Frame.OTHERS
    stays_off = predicate.particle == "off" or any(word.has("false") for word in clause.theme[1:])
    if clause.action is Action.KEEP and stays_off and not clause.negated:
        # "Keep auth off" must not read as keep-auth.
        clause.action, clause.negated = Action.ENABLE, True
    if "cease" in group.roles:
        _reverse(clause)
    return clause


def _place_subject(clause: Clause, group: VerbGroup, verb: Verb) -> None:
    if not group.subject:
        return
    if len(group.subject) > LONGEST_USUAL_SUBJECT:
        clause.cues.add("subject:long")
    clause.cues |= {f"subject:{role}" for role in roles_in(group.subject)}
    if group.subject[0].has("determiner"):
        clause.cues.add(f"subject={group.subject[0].text}")
    passive = "be" in group.roles and Form.PAST in verb.forms
    has_object = any(not word.has("number", "true", "false", "unit") for word in clause.theme)
    if passive or not has_object:
        clause.target = clause.target or clause.theme
        clause.theme = [word for word in group.subject if not word.has("adverb", "time")]
        clause.cues.add("subject:theme" if passive else "subject:moves")
    else:
        clause.scope += group.subject
        clause.cues.add("subject:acts")
        if clause.lemma in ("replace", "supersede"):
            clause.target, clause.scope = list(group.subject), clause.scope[: -len(group.subject)]
    clause.negated |= group.subject[0].has("none")


def _place_partner(clause: Clause, predicate: Predicate) -> None:
    """Y is adopted in "replace X with Y" and "swap X for Y"; after other verbs it is scope."""
    if clause.action is not Action.REPLACE or clause.target:
        clause.scope += predicate.slot("with")
    elif predicate.slot("with"):
        clause.target = predicate.slot("with")
    else:
        clause.target, clause.scope = clause.scope, []
    if clause.action is Action.UPDATE and not clause.target:
        # "Set tracing false", "make the timeout 5s".
        clause.target = [word for word in clause.theme[1:] if word.has(*_VALUES)]
        if predicate.particle in ("on", "off"):
            clause.action = Action.ENABLE if predicate.particle == "on" else Action.DISABLE


def _place_amount(clause: Clause) -> None:
    """The new value follows the thing in "give the vm 3G of ram" and "let nginx wait 90s"."""
    at = next((at for at, word in enumerate(clause.theme) if word.has("number")), None)
    is_version = "verb:fetches" in clause.cues and names_version(clause.theme)
    if "verb:allots" in clause.cues and at is not None and not (clause.negated or is_version):
        clause.action, clause.target = Action.UPDATE, clause.theme[at : at + 2]
        clause.target = [word for word in clause.target if word.has("number", "unit")]
    elif "verb:places" in clause.cues and "number" in roles_in(clause.scope[:1]):
        # "Put the cluster on 1.29", "cap it at 2".
        clause.target, clause.scope = clause.target or clause.scope, []
        clause.action = Action.UPDATE if clause.action is Action.ADD else clause.action


def _reverse(clause: Clause) -> None:
    """To "stop using X" removes it; to "stop upgrading X" rules the change out."""
    clause.cues.add("ceases")
    if clause.action is Action.ENABLE or "verb:uses" in clause.cues or clause.lemma == "support":
        clause.action = Action.DISABLE if clause.action is Action.ENABLE else Action.REMOVE
    else:
        clause.negated = True


def _with_particle(word: Word, predicate: Predicate) -> Verb:
    assert word.verb is not None
    head = word.verb.lemma.split()[0]
    particles = (predicate.particle or "").split()
    has_value = any(each.has("number") for each in predicate.slot("target"))
    if has_value and head == "put":
        return replace(word.verb, action=Action.UPDATE)
    for start in range(len(particles)):
        phrasal = english_verbs().get(" ".join([head, *particles[start:]]))
        # "Take it down to 5" switches nothing off.
        if phrasal and not (has_value and phrasal.action is Action.DISABLE):
            return replace(phrasal, forms=word.verb.forms)
    return word.verb
