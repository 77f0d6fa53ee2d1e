"""Types a repository's recent commits again, in real time, and counts the keys that were saved.

`history` samples commits and checks out their parents. `script` turns a commit's changes to one
file into sites: places to jump to, each with the text to type there. This change is one site, at
which the typist deletes `count`, and types `len(items)` in front of the bracket:

    - return max(1, count)
    + return max(1, len(items))

The `typist` works through an `editor`, which keeps one suggestion on screen and gets it from a
`provider`: a language server, or the baseline. `arms` says who types, and with which provider.
Every key leaves a `records.Stroke`, and `figures` are computed from those alone.

The sample and the pauses depend only on the seed and the repository, so all arms, and all builds
of the server, meet the same ones. docs/benchmarks.md has the rules.
"""
