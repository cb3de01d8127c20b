"""Errors, grouped by what the caller can do about them."""


class RankcheckError(Exception):
    """Anything that rankcheck raises on purpose. The message names the place, the cause and the mend."""


class InputError(RankcheckError, ValueError):
    """A file, argument or request is wrong: mend it and try again."""

    def __init__(self, *problems: str) -> None:
        super().__init__("\n".join(problems))
        self.problems = problems

    def __reduce__(self) -> tuple[object, ...]:
        return self.__class__, self.problems


class ClusterError(RankcheckError):
    """Nothing could be measured: the cluster is unreachable, refuses us, or lacks the target."""


class SandboxError(ClusterError):
    """A throwaway engine could not be started."""


class RefusedError(ClusterError):
    """The cluster answered with an error. `type` and `reason` are those of its deepest cause."""

    def __init__(self, message: str, status: int, type: str, reason: str) -> None:
        super().__init__(message)
        self.status, self.type, self.reason = status, type, reason

    def __reduce__(self) -> tuple[object, ...]:
        return self.__class__, (str(self), self.status, self.type, self.reason)
