"""Measures what a real language server adds at member sites. See docs/figures.md.

    python tests/peers/measure_members.py --model MODEL.gguf python=REPO typescript=REPO

pyright-langserver and typescript-language-server must be on the PATH. Sites are drawn from each
repository's `src`. Each is asked about without the server and with it, after a rest at the dot.
"""

import argparse
import asyncio
import json
import statistics
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from member_sites import draw_sites
from real_peer import real_peer

from infill_lsp.engines.opening import start_engine
from infill_lsp.model.gguf.families import load_families
from infill_lsp.model.gguf.profile import read_profile
from infill_lsp.peers.members import leading_name
from infill_lsp.session.direct import prefill
from infill_lsp.session.session import Session
from infill_lsp.settings import Settings

ARMS = ("without", "with")


async def ask(session, site, peer):
    """The name that is shown unasked, and the one that asking by hand gives."""
    session.adviser.peer = peer
    session.open(site.typed)
    cursor = site.typed.cursor(site.offset)
    await session.adviser.reported(site.typed, cursor, 300)
    await prefill(session, cursor)
    answer = {}
    for way in ("shown", "asked"):
        outcome = await session.complete(cursor, invoked=way == "asked")
        answer[way] = leading_name(outcome.suggestions[0].text) if outcome.suggestions else ""
    session.close(cursor.key)
    return answer


async def measure(session, peer, site):
    record = {"name": site.name, "is_library": site.is_library, "language": site.whole.language}
    for arm, asked in zip(ARMS, (None, peer), strict=True):
        record[arm] = await ask(session, site, asked)
    for answer in (record[arm] for arm in ARMS):
        for way in ("shown", "asked"):
            # Existence is judged by "go to definition" in the finished line, and not by the list.
            is_other = answer[way] not in ("", site.name)
            written = site.with_name(answer[way])
            answer[f"{way}_is_invented"] = is_other and not await peer.definitions(
                written, site.offset
            )
    peer.close(site.whole.key)
    return record


def report(label, records):
    print(f"{label}: {len(records)} sites")
    for arm in ARMS:
        answers = [(one["name"], one[arm]) for one in records]
        print(
            f"  {arm:8} right by hand {sum(name == one['asked'] for name, one in answers):3},"
            f" invented {sum(one['asked_is_invented'] for _, one in answers):3};"
            f" shown unasked {sum(bool(one['shown']) for _, one in answers):3},"
            f" right {sum(name == one['shown'] for name, one in answers):3},"
            f" invented {sum(one['shown_is_invented'] for _, one in answers):3}"
        )
    gains = [
        (r["with"]["asked"] == r["name"]) - (r["without"]["asked"] == r["name"]) for r in records
    ]
    margin = 196 * statistics.stdev(gains) / len(gains) ** 0.5
    print(f"  gain {100 * statistics.mean(gains):.1f} ± {margin:.1f} points (95%)")


async def main(options):
    settings = Settings(
        prompt_tokens=options.prompt_tokens,
        context_tokens=options.context_tokens,
        max_tokens=12,
        prompt_wait_ms=0,
        threads=options.threads,
        saved_prompts_mb=0,
    )
    profile, records = read_profile(options.model, load_families()), []
    engine = await start_engine(profile, settings, gpu=False)
    session = Session(settings).attach(profile, engine)
    try:
        for language, _, folder in (one.partition("=") for one in options.repositories):
            root = Path(folder).resolve()
            async with real_peer(language, root) as peer:
                sites = await draw_sites(peer, root, language, options.sites, options.seed)
                # The first request starts to index the project, so its answer does not count.
                await ask(session, sites[0], None)
                for site in sites:
                    records.append(await measure(session, peer, site))
                    print(json.dumps(records[-1]), file=sys.stderr, flush=True)
    finally:
        engine.stop()
    report("All", records)
    report("Libraries", [one for one in records if one["is_library"]])
    report("The project's own", [one for one in records if not one["is_library"]])
    for language in sorted({one["language"] for one in records}):
        report(language, [one for one in records if one["language"] == language])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("repositories", nargs="+", metavar="LANGUAGE=FOLDER")
    parser.add_argument("--model", type=Path, required=True)
    parser.add_argument("--sites", type=int, default=80, help="for each repository")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--prompt-tokens", type=int, default=320)
    parser.add_argument("--context-tokens", type=int, default=192)
    parser.add_argument("--threads", type=int, default=1)
    asyncio.run(main(parser.parse_args()))
