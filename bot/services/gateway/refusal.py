"""What the gateway tells a client in place of a reply."""

from collections.abc import Mapping, Sequence

VerificationReport = Sequence[Mapping[str, object]]


class RefusalError(Exception):
    """Its message may quote the request or the reply, so only the client is shown it."""

    def __init__(
        self, status: int, code: str, cause: str, fix: str, report: VerificationReport = ()
    ) -> None:
        super().__init__(code)
        self.status, self.code = status, code
        self.cause, self.fix, self.report = cause, fix, report
