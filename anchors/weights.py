"""Every weight that ranks one piece of code above another."""

# Heat: how much a file matters. A missing signal's share goes to the others.
HEAT_HISTORY = 0.4
HEAT_BUILD = 0.3
HEAT_RUNTIME = 0.3
# A commit this much older than the newest counts half as much towards heat.
HEAT_HALF_LIFE_DAYS = 90

# Impact: who is affected by a change.
IMPACT_LEVEL_WEIGHTS = (1.0, 0.6, 0.3)
# What a file with no heat still weighs, since a cold caller breaks too.
IMPACT_COLD_SHARE = 0.5
RECENT_DAYS = 30
RECENT_CHANGE_BOOST = 1.5
SHARED_MODULE_SERVICES = 3
SHARED_MODULE_BOOST = 2.0

# Related files. The fitted weights are in anchors/pack/related_weights.toml.
# A file's own test has at least this share of the relevance, even if history never paired them.
MIN_OWN_TEST_SHARE = 0.05
# Half-lives, in commits of the file itself and then in commits of the repository.
CO_CHANGE_HALF_LIFE = 40
RECENT_CO_CHANGE_HALF_LIFE = 4
TWO_STEP_HALF_LIFE = 10
BUSY_HALF_LIFE = 10

# Signatures: the log odds that the change calls a symbol are the sum of its evidence
# (anchors/pack/symbols.py) times these. Fitted by tests/training/pack_signatures.py.
SIGNATURE = {
    "in_changed_file": 1.38,
    "file_relevance": 1.75,
    "file_use": 0.19,
    "file_popularity": 0.2,
    "crowded_file": -0.56,
    "called_by_change": 0.63,
    "named_by_change": 0.42,
    "called_nearby": 1.2,
    "called_by_tests": 1.25,
    "callers_nearby": 0.01,
    "method_name_called": 0.52,
    "method_name_nearby": 0.94,
    "exported": 0.46,
    "private_elsewhere": -0.24,
    "special": -3.03,
    "class": 0.47,
    "method": -0.54,
    "not_callable": -1.25,
    "in_test": -2.22,
}
# Added to the log odds, for what the agent must see whether or not it will call it.
INTENT_BOUND_BONUS = 12.0
EDITED_SYMBOL_BONUS = 8.0
CHANGED_FILE_EXPORT_BONUS = 3.0
USED_BY_THE_WORK_BONUS = 3.0
# A signature twice as long must be this power of two likelier.
SIGNATURE_LENGTH_PENALTY = 0.7

# Relationships, before heat and relevance.
EDGE_KIND = {
    "call": 1.0,
    "extends": 1.0,
    "import": 0.8,
    "reference": 0.7,
    "setting": 0.8,
    "co-change": 0.9,
}
INTENT_EDGE_BOOST = 3.0
# What an edge keeps if the branch edited neither end, and if it starts in a test.
UNEDITED_EDGE_SHARE = 0.3
TEST_EDGE_SHARE = 0.6
# Each further edge between the same two files weighs this share of the one before.
REPEATED_EDGE_SHARE = 0.6

# Binding an intent: what each of its terms is worth, by where it is found.
BINDING_IN_NAME = 1.0
BINDING_IN_PATH = 1.0
BINDING_IN_IMPORT = 0.8
BINDING_IN_CHANGED_FILE = 0.5

# Each section's part of a pack, in tokens of 3,000.
SECTION_SHARES = {
    "structure": 1200,
    "relationships": 800,
    "intents": 300,
    "roles": 500,
    "verification": 200,
}
INTENTS_BORROW_UP_TO = 1 / 3


def warmth(heat: float) -> float:
    return IMPACT_COLD_SHARE + (1 - IMPACT_COLD_SHARE) * heat


def impact_weight(
    level: int, heat: float, *, changed_recently: bool, importing_services: int
) -> float:
    weight = IMPACT_LEVEL_WEIGHTS[level] * warmth(heat)
    if changed_recently:
        weight *= RECENT_CHANGE_BOOST
    if importing_services > SHARED_MODULE_SERVICES:
        weight *= SHARED_MODULE_BOOST
    return weight
