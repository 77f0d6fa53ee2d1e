"""One tree of settings: defaults, then config.toml, then `INFILL_*`, then flags or the editor."""

from infill_lsp.settings.forms import split_adapter, split_bias
from infill_lsp.settings.sources import Resolved, resolve_settings, strict_settings
from infill_lsp.settings.tree import RULES, Settings

__all__ = [
    "RULES",
    "Resolved",
    "Settings",
    "resolve_settings",
    "split_adapter",
    "split_bias",
    "strict_settings",
]
