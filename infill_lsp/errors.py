"""The errors that users see."""


class InfillError(Exception):
    """A failure that the user can act on. Its text is one line: the cause, then the remedy."""

    def __init__(self, cause: str, remedy: str) -> None:
        super().__init__(cause, remedy)
        self.cause = cause
        self.remedy = remedy

    def __str__(self) -> str:
        return printable(f"{self.cause.rstrip('.')}. {self.remedy}")


class UsageError(InfillError):
    """The request itself is wrong: a flag, a setting or a position."""


class ModelError(InfillError):
    """The model is missing, damaged or cannot be fetched."""


class EngineError(InfillError):
    """The engine did not start, or failed while it ran."""


class Interrupted(EngineError):
    """The engine's process was killed or froze, through no known fault of the model's."""


class RequestRefused(EngineError):
    """A server turned down this request, as too large or one too many. The next may succeed."""


def unreadable_grammar() -> UsageError:
    return UsageError(
        "The engine cannot read the grammar", "Write it in GBNF, with a rule named root."
    )


def printable(text: str) -> str:
    """Spell out control characters, so that foreign text is one line and no terminal command."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)
