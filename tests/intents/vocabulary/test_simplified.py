from intents.vocabulary.tokens import fold
from tests.training.simplified_forms import pairs


def test_the_table_is_opencc_s():
    everything = "".join(map(chr, range(0x4E00, 0xA000)))
    folded = zip(everything, fold(everything), strict=True)
    assert [old + new for old, new in folded if old != new] == pairs()
    assert fold("連線池") == "连线池"
