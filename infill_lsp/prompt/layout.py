"""Fills a family's templates: markers as IDs, and everything between them as text."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from infill_lsp.model.gguf.families import template_parts
from infill_lsp.model.gguf.profile import Profile
from infill_lsp.prompt.encoder import Encoder
from infill_lsp.syntax.languages import language_of_file


@dataclass(frozen=True)
class Snippet:
    path: str
    text: str


@dataclass(frozen=True)
class Surroundings:
    """What the model is told beside the text around the cursor."""

    path: str = ""
    repository: str = ""
    snippets: tuple[Snippet, ...] = ()


@dataclass(frozen=True)
class Laid:
    """`ending` is the text after the last marker, which the model will continue."""

    tokens: list[int]
    ending: list[int]


async def lay_out(
    profile: Profile, encoder: Encoder, surroundings: Surroundings, prefix: str, suffix: str
) -> Laid:
    markers: list[int] = []
    texts = [""]
    for part in _parts(profile, surroundings, prefix, suffix):
        if isinstance(part, int):
            markers.append(part)
            texts.append("")
        else:
            texts[-1] += part
    *runs, ending = await encoder.encode_all(texts)
    tokens = [] if profile.bos is None else [profile.bos]
    for run, marker in zip(runs, markers, strict=True):
        tokens += [*run, marker]
    return Laid(tokens, ending)


def _parts(
    profile: Profile, surroundings: Surroundings, prefix: str, suffix: str
) -> Iterator[str | int]:
    family = profile.family
    here = _path_fields(surroundings.path)
    if surroundings.snippets and family.other_file and surroundings.path:
        yield from _fill(profile, family.repository, {"repository": surroundings.repository})
        for snippet in surroundings.snippets:
            fields = {**_path_fields(snippet.path), "text": snippet.text}
            yield from _fill(profile, family.other_file, fields)
        yield from _fill(profile, family.this_file, here)
        prefix = "".join(map(str, _fill(profile, family.prefix_heading, here))) + prefix
    elif surroundings.path:
        yield from _fill(profile, family.single_file, here)
    if family.leading_space and prefix:
        prefix = " " + prefix
    yield from _fill(profile, family.order, {"prefix": prefix, "suffix": suffix})


def _path_fields(path: str) -> dict[str, str]:
    return {"path": path, "path_comment": f"{language_of_file(path).comment or '#'} {path}"}


def _fill(profile: Profile, template: str, fields: Mapping[str, str]) -> Iterator[str | int]:
    for literal, name in template_parts(template):
        yield literal
        if name in fields:
            yield fields[name]
        elif name in profile.markers:
            yield profile.markers[name].id
