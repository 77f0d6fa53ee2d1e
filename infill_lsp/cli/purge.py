"""`infill purge`."""

from infill_lsp.errors import printable
from infill_lsp.model.progress import format_size
from infill_lsp.paths import saved_prompts_folder


def purge() -> None:
    """Delete the saved prompts, which hold pieces of your code. Models and settings stay."""
    from infill_lsp.session.prompt_store import trim_saved_prompts

    folder = printable(str(saved_prompts_folder()))
    print(f"Deleted {format_size(trim_saved_prompts(0))} from {folder}.")
