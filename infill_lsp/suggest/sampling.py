"""The sampler's settings, as an engine takes them."""

from dataclasses import fields

from infill_lsp.engines.protocol import Sampling
from infill_lsp.model.profile import Profile
from infill_lsp.settings import Settings, split_bias


def sampling_from(settings: Settings, profile: Profile) -> Sampling:
    values = {item.name: getattr(settings, item.name) for item in fields(Sampling)}
    return Sampling(**{**values, "logit_bias": tuple(map(split_bias, settings.logit_bias))})
