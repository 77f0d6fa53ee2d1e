"""From the engine's tokens to a suggestion at one cursor.

A `Generation` is one stream of tokens. A `Reader` follows it for a cursor: it builds a `Candidate`,
asks the shaping filters and the confidence thresholds whether that is enough, and ends with a
`Prediction`. If the user types what the generation foresaw, a new reader takes it over:

    x = ▮      the generation says "total(a)"
    x = to▮    a reader with typed_since="to" gives "tal(a)", and the engine is not asked
"""
