"""The editor's settings: its initialization options, with the `infill` section over them."""

from collections.abc import Mapping

from infill_lsp.errors import InfillError
from infill_lsp.lsp.reporting import Reporter
from infill_lsp.settings import Settings, resolve_settings

SECTION = "infill"
# Clients that were written for Copilot's server send these among the options.
_FOR_COPILOT = ("editorInfo", "editorPluginInfo")


class Configuration:
    def __init__(self, reporter: Reporter) -> None:
        self.settings = Settings()
        self._reporter = reporter
        self._options: Mapping[str, object] = {}
        self._section: Mapping[str, object] = {}
        self._problems: list[str] = []
        self.unread_config: InfillError | None = None

    def set_options(self, options: object) -> None:
        self._options = _table(options)
        self.resolve()

    def set_section(self, section: object) -> None:
        self._section = _table(section)
        self.resolve()

    def report_problems(self) -> None:
        for problem in self._problems:
            self._reporter.say_once(f"{problem} Until then it is ignored.")

    def resolve(self) -> None:
        resolved = resolve_settings({**self._options, **self._section}, "the editor")
        self.settings, self.unread_config = resolved.settings, resolved.unread_config
        self._problems = [str(problem) for problem in resolved.problems]


def _table(value: object) -> Mapping[str, object]:
    if not isinstance(value, Mapping):
        return {}
    if isinstance(nested := value.get(SECTION), Mapping):
        value = nested
    return {k: v for k, v in value.items() if v not in (None, "") and k not in _FOR_COPILOT}
