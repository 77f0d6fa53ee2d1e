"""Text and its history. Line ends are LF, and a position is an offset in code points.

A document is a series of immutable `Snapshot`s. Each has an `EditLog`, so whatever remembers a
version can catch up with `rebase`, and nothing needs to be told of an edit:

    before = Snapshot("b = 2\\n")
    after = before.edited(TextEdit(0, 0, "a = 1\\n"))
    rebase(TextEdit(4, 5, "3"), after.log.since(before.version))  # TextEdit(10, 11, "3")
"""
