"""Flags that several commands share. Most of the spellings are llama.cpp's."""

from typing import Annotated, Any

import typer

from infill_lsp.settings import RULES, Resolved, strict_settings


def _flag(name: str, *spellings: str) -> Any:
    own = f"--{name.replace('_', '-')}"
    rule = RULES[name]
    return typer.Option(own, *spellings, help=rule.help, metavar="|".join(rule.choices) or None)


Model = Annotated[str | None, _flag("model", "-m")]
EngineName = Annotated[str | None, _flag("engine")]
Url = Annotated[str | None, _flag("url")]
Layout = Annotated[str | None, _flag("layout")]
ContextSize = Annotated[int | None, _flag("context_size", "--ctx-size", "-c")]
Threads = Annotated[int | None, _flag("threads", "-t")]
GpuLayers = Annotated[int | None, _flag("gpu_layers", "--n-gpu-layers", "-ngl")]
BatchSize = Annotated[int | None, _flag("batch_size", "-b")]
PromptTokens = Annotated[int | None, _flag("prompt_tokens")]
MaxTokens = Annotated[int | None, _flag("max_tokens", "--n-predict", "-n")]
Temperature = Annotated[float | None, _flag("temperature", "--temp")]
TopK = Annotated[int | None, _flag("top_k")]
TopP = Annotated[float | None, _flag("top_p")]
RepeatPenalty = Annotated[float | None, _flag("repeat_penalty")]
Seed = Annotated[int | None, _flag("seed", "-s")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def settings_from(context: typer.Context) -> Resolved:
    """Every parameter that is named like a setting is that setting's flag."""
    flags = {name: value for name, value in context.params.items() if name in RULES}
    return strict_settings(flags, "a flag")
