import json
from datetime import UTC

from hypothesis import given
from hypothesis import strategies as st

from intents.model import Channel, Decision, Intent, Key
from intents.store.briefing import Briefing
from intents.store.briefing_json import briefing_from_json, briefing_to_json

_TIMES = st.datetimes(timezones=st.just(UTC))
_KEYS = st.builds(Key, line=..., base=...)
# `...` draws each remaining field from its type, so a field added to the model is covered too.
_DECISIONS = st.builds(
    Decision,
    **dict.fromkeys(Decision.__slots__, ...)
    | {"confidence": st.floats(0, 1), "keys": st.lists(_KEYS, max_size=2).map(tuple)},
)
_INTENTS = st.builds(
    Intent,
    **dict.fromkeys(Intent.__slots__, ...)
    | {
        "id": st.integers(1),
        "decision": _DECISIONS,
        "effects": st.lists(_DECISIONS, max_size=1).map(tuple),
        "channel": st.none() | st.builds(Channel, private=..., shared=...),
        "decided_at": _TIMES,
        "expires_at": st.none() | _TIMES,
        "merged_silent": st.none() | _TIMES,
        "kept_until": st.none() | _TIMES,
        "named_end": st.none() | _TIMES,
    },
)


@given(st.lists(_INTENTS, max_size=2), st.none() | _TIMES)
def test_a_briefing_survives_the_wire_whole(intents, last_heard):
    briefing = Briefing(tuple(intents), last_heard)
    assert briefing_from_json(json.loads(json.dumps(briefing_to_json(briefing)))) == briefing
