"""Why a suggestion ends. The values are public: they are `Completion.stop`."""

from enum import StrEnum, auto


class Stop(StrEnum):
    END_TOKEN = auto()
    LIMIT = auto()
    UNSURE = auto()
    IN_COMMENT = auto()
    STOP_STRING = auto()
    BROKEN_CHARACTER = auto()
    MARKER = auto()
    CLOSING_FENCE = auto()
    END_OF_LINE = auto()
    LEAVES_THE_BLOCK = auto()
    END_OF_PARAGRAPH = auto()
    RUNS_INTO_THE_SUFFIX = auto()
    LOOP = auto()
    KEEPS_CODE_PARSING = auto()
