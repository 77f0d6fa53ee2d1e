"""`infill stats`."""

from collections import Counter

from rich.table import Column, Table

from infill_lsp.cli import options
from infill_lsp.cli.output import console, note, print_json
from infill_lsp.errors import printable


def stats(as_json: options.Json = False) -> None:
    """Show how many suggestions and next edits you were offered and accepted."""
    from infill_lsp.stats import COUNTS, NEXT_EDIT_COUNTS, read_stats, stats_file

    languages = read_stats()
    total: Counter[str] = sum(languages.values(), Counter())
    if as_json:
        by_language = {key: {n: row[n] for n in COUNTS} for key, row in languages.items()}
        totals = {name: total[name] for name in (*COUNTS, *NEXT_EDIT_COUNTS)}
        print_json({**totals, "languages": by_language})
        return
    if not languages:
        note("Nothing has been counted yet. Counting begins when an editor asks for a suggestion.")
        return
    headings = (Column(name.replace("_", " ").capitalize(), justify="right") for name in COUNTS)
    table = Table("Language", *headings, box=None, pad_edge=False)
    for language, counts in (*sorted(languages.items()), ("all", total)):
        table.add_row(printable(language), *(f"{counts[name]:,}" for name in COUNTS))
    console().print(table)
    shown, accepted = (total[name] for name in NEXT_EDIT_COUNTS)
    console().print(f"Next edits: {shown:,} shown, {accepted:,} accepted")
    note(f"Kept in {stats_file()}; delete it to start again.")
