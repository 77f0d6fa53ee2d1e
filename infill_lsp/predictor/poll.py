"""Weighs the votes, and so gives each continuation a probability."""

import json
import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache, cached_property
from itertools import compress
from operator import add, mul
from pathlib import Path
from typing import NamedTuple

from infill_lsp.predictor.query import WORD, Query
from infill_lsp.predictor.support import Side, Support
from infill_lsp.predictor.votes import Traits, Vote

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
# The statistics go on by a word or a sign, with the spaces before it, or by a line end.
_NEXT_WORD = re.compile(rb"[ \t]*(?:%b|\S|\n)" % WORD.pattern)


class Novelty(NamedTuple):
    """What is known of the whole poll. It gives the vote for a word that no place has."""

    base: bool
    votes: float
    different_words: float
    words_seen_once: float
    """The share of the votes whose word has no other vote. Where it is high, new words abound."""
    in_word: bool
    begun: float
    """How much of the word is typed."""
    line_start: bool
    text_after: bool


class Poll:
    def __init__(self, query: Query, votes: Sequence[Vote]) -> None:
        self.votes = votes
        self._query = query

    @cached_property
    def words(self) -> list[bytes]:
        """The word that each vote is for."""
        found = (_NEXT_WORD.match(vote.following) for vote in self.votes)
        return [one[0] if one else b"" for one in found]

    def is_right(self, typed: str) -> list[bool]:
        """For each vote, whether it is for the word with which `typed` begins."""
        found = _NEXT_WORD.match(self._query.as_searched(typed.encode()))
        return [found is not None and word == found[0] for word in self.words]

    @cached_property
    def probabilities(self) -> list[float]:
        """One for each vote. What they leave is the probability of a new word."""
        weights = []
        for vote in self.votes:
            base, of_traits = _source_weights(vote.source)
            weights.append(math.exp(base + sum(map(mul, of_traits, vote.traits))))
        new = math.exp(sum(map(mul, _stored_weights("new", Novelty._fields), self.novelty())))
        total = sum(weights) + new
        return [weight / total for weight in weights]

    def share(self, piece: str) -> float:
        """The probability of going on with `piece`, however that is indented."""
        return sum(compress(self.probabilities, self._agreeing(piece)))

    def support(self, piece: str) -> Support:
        """The votes for going on with `piece`, and those against."""
        agreeing = self._agreeing(piece)
        return Support(self._summary(agreeing), self._summary([not agrees for agrees in agreeing]))

    def _agreeing(self, piece: str) -> list[bool]:
        searched = self._query.as_searched(piece.encode())
        return [vote.following.startswith(searched) for vote in self.votes]

    def _summary(self, selected: Sequence[bool]) -> Side:
        votes = list(compress(self.votes, selected))
        return Side(
            sum(compress(self.probabilities, selected)),
            len(votes),
            max([vote.matched for vote in votes], default=0),
            frozenset([vote.source for vote in votes]),
        )

    def likeliest_words(self, count: int) -> list[str]:
        """At a line's start, each word has the indentation that it would have at the cursor."""
        query = self._query
        total: defaultdict[bytes, float] = defaultdict(float)
        for vote, word, probability in zip(self.votes, self.words, self.probabilities, strict=True):
            if query.may_indent and not query.line_length and word.strip():
                passage, end, _ = vote.occurrence
                total[query.missing_indentation(passage.step_at(end)) + word] += probability
            elif word:
                total[word] += probability
        best = sorted(total, key=total.__getitem__, reverse=True)[:count]
        return [text for word in best if (text := word.decode(errors="ignore"))]

    def novelty(self) -> Novelty:
        query, counts = self._query, Counter(self.words)
        return Novelty(
            base=True,
            votes=math.log1p(len(self.votes)),
            different_words=math.log1p(len(counts)),
            words_seen_once=list(counts.values()).count(1) / (len(self.votes) + 1),
            in_word=query.word_length > 0,
            begun=math.log1p(query.word_length),
            line_start=not query.line_length,
            text_after=bool(query.right),
        )


NO_POLL = Poll(Query(b"", b"", may_indent=False, uses_tabs=False), ())


@cache
def _source_weights(source: str) -> tuple[float, list[float]]:
    """The base weight, and each trait's: the one for any source plus this source's own."""
    base, *own = _stored_weights(source, ("base", *Traits._fields))
    return base, list(map(add, _stored_weights("any", Traits._fields), own))


@cache
def _stored_weights(prefix: str, names: tuple[str, ...]) -> list[float]:
    by_name = json.loads(WEIGHTS_FILE.read_bytes())
    return [by_name.get(f"{prefix}.{name}", 0.0) for name in names]
