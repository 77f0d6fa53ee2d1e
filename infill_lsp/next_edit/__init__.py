"""After one change, offers the edits that follow from it. Rules propose, and the model verifies.

    keystrokes     `changes`     one `Change`, whatever the backspaces; a tool's teach nothing
    a change       `renames`     the other uses of a name, by scope           needs no model
                   `parameters`  the calls of a changed signature             may need an argument
                   `repeats`     `rewrites` of it at other `sites`, each with a `likelihood`
    `lessons`      `proposer`    their proposals, the best first, less what `quiet` forbids
    a doubtful one `verify`      does the model prefer the rewritten line?

`NextEdits` is all that a front end drives:

    session.edit(key, TextEdit(4, 9, "subtotal"))
    if proposal := await next_edits.ask(key, offset=12):
        next_edits.shown(proposal)

A rename is worked out in the text as it was before the change, where the name still had its
definition, and its sites are then rebased over all that has happened since.
"""
