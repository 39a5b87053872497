"""One round of training: which examples, how they are packed, and what a mistake costs."""

from collections import defaultdict

import torch
from torch.nn import functional

from intents.reading.windows import MAX_WINDOW
from tests.training.reader.examples import thing_in, with_thing_of

ROWS_IN_STEP = 8
SWAPPED_SHARE = 0.4
ROLE_WEIGHT = 0.35
# These two keep the model from learning its examples by heart, and from being sure of mistakes.
HIDDEN_TOKENS, DOUBT = 0.04, 0.02


def choose(examples, history, tokens, chance):
    """What was seen least, and of that what went worst: time, not data, is the limit."""

    def turn(example):
        seen, loss = history.get(tuple(example.ids), (0, 0.4))
        worth = (0.2 + min(loss, 1.0) ** 0.5) * example.worth
        return (seen + chance.random()) / worth

    chosen = []
    for example in sorted(examples, key=turn):
        if (tokens := tokens - len(example.ids)) < 0:
            break
        chosen.append(example)
    chance.shuffle(chosen)
    return chosen


def varied(chosen, history, chance):
    """Each example's key in the history, and its form for this round."""
    donors = defaultdict(list)
    for example in filter(thing_in, chosen):
        donors[example.is_chinese, example.cues[0].action].append(example)
    for example in chosen:
        key = tuple(example.ids)
        if key in history and thing_in(example) and chance.random() < SWAPPED_SHARE:
            donor = chance.choice(donors[example.is_chinese, example.cues[0].action])
            yield key, with_thing_of(example, donor)
        else:
            yield key, example


def steps(keyed):
    """Several windows share a row, so that hardly any work is spent on padding."""
    rows, room = [], []
    for key, example in keyed:
        size = len(example.ids)
        number = next((n for n in range(len(rows))[-30:] if room[n] >= size), len(rows))
        if number == len(rows):
            rows.append([])
            room.append(MAX_WINDOW)
        rows[number].append((key, example))
        room[number] -= size
    return [rows[start : start + ROWS_IN_STEP] for start in range(0, len(rows), ROWS_IN_STEP)]


def losses(network, rows):
    """Each example's key and loss."""
    ids, positions, owners = torch.zeros(3, len(rows), MAX_WINDOW, dtype=torch.long)
    placed = []
    for number, row in enumerate(rows):
        start = 0
        for key, example in row:
            own = number, slice(start, start := start + len(example.ids))
            placed.append((key, example, own))
            ids[own], positions[own] = torch.tensor(example.ids), torch.arange(len(example.ids))
            owners[own] = len(placed)
    mask = (owners[:, :, None] == owners[:, None, :])[:, None]
    is_shown = (torch.rand(ids.shape) > HIDDEN_TOKENS) | (positions == 0)
    states = network(network.words(ids) * is_shown[..., None], positions, mask)
    return [(key, _loss(network.heads, states[own], example)) for key, example, own in placed]


def _loss(heads, states, example):
    verdicts, cues, stances, actions = heads(states)
    known = [example.is_settled] + ([] if example.is_proposed is None else [example.is_proposed])
    targets = torch.tensor(known).float().clamp(DOUBT, 1 - DOUBT)
    # Less the loss of a perfect answer, so that what is learned has a loss of nothing.
    loss = 2 * (_yes_or_no(verdicts[: len(known)], targets) - _yes_or_no(targets.logit(), targets))
    if example.cues is None:
        if example.actions:
            # Whichever token is the cue must have the action.
            joint = cues.log_softmax(0)[:, None] + actions.log_softmax(1)[:, example.actions]
            loss = loss - joint.logsumexp((0, 1))
        return loss
    at = torch.tensor([cue.position for cue in example.cues], dtype=torch.long)
    loss = loss + 0.5 * _yes_or_no(cues, torch.zeros(len(cues)).index_fill(0, at, 1.0))
    if not example.cues:
        return loss
    roles = heads.roles(states, at).flatten(0, 1)
    return (
        loss
        - 0.5 * cues.log_softmax(0)[at].logsumexp(0)
        + _one_of(stances[at], [cue.stance for cue in example.cues])
        + _one_of(actions[at], [cue.action for cue in example.cues])
        + ROLE_WEIGHT * _one_of(roles, [role for cue in example.cues for role in cue.roles])
    )


def _yes_or_no(scores, targets):
    return functional.binary_cross_entropy_with_logits(scores, targets, reduction="sum")


def _one_of(scores, targets):
    return functional.cross_entropy(scores, torch.tensor(targets), reduction="sum")
