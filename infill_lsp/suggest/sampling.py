"""The sampler's settings, as an engine takes them."""

from dataclasses import fields

from infill_lsp.engines.protocol import Sampling
from infill_lsp.errors import UsageError
from infill_lsp.model.gguf.profile import Profile
from infill_lsp.settings import Settings, split_bias


def sampling_from(settings: Settings, profile: Profile) -> Sampling:
    biases = tuple(map(split_bias, settings.logit_bias))
    # A remote vocabulary's length includes IDs of our own. Its size is 0 when unknown.
    size = getattr(profile.vocabulary, "size", len(profile.vocabulary))
    for token, _ in biases:
        if 0 < size <= token:
            raise UsageError(
                f"logit_bias names token {token}, but this model's IDs are below {size}",
                "`infill prompt --json` shows the IDs of a text.",
            )
    values = {item.name: getattr(settings, item.name) for item in fields(Sampling)}
    return Sampling(**{**values, "logit_bias": biases})
