"""The one gate for all text that leaves a file. No other package reads a project's files.

    workspace = Workspace()
    workspace.update(snapshot)                 # an editor's buffer now stands in for its file
    workspace.is_excluded(root / ".env")       # True: it gets no suggestions either
    workspace.read(root / "build/a.py", root)  # None, because git ignores it
    for path in workspace.files_with("apply_rate", root, near=root / "shop/cart.py"):
        workspace.read(path, root)             # without its keys and tokens

`workspace.py` is the only module for other packages. Behind it:

- `privacy.py` decides whether a file may be used, from `secret_names.py` and from `ignore.py`,
  which applies git's rules with the settings that `git_config.py` finds. Git is never run, so it
  need not be installed, and a repository cannot have its own commands run.
- `disk.py` records what a verdict was based on. Checking that again is cheap enough for every
  keystroke, so nothing depends on an editor or a file watcher reporting a change.
- `redaction.py` takes keys, tokens and over-long lines out of what is quoted.
- `index.py` knows the names in the files that `walk.py` finds, nearest first. It only proposes
  files: their text always passes the gate when it is read.
"""
