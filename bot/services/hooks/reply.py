"""What a hook has to say, before it is put in an agent's form."""

from typing import NamedTuple


class HookReply(NamedTuple):
    text: str = ""
    # Whether it holds back the edit, or the end of the turn.
    blocks: bool = False
    # Why there is less to say than there should be.
    failure: str = ""
