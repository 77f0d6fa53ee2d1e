"""Text in, token IDs out. Nothing here keeps state.

An engine reuses the beginning that two prompts share, so a prompt has a head that lasts and a
tail that is cheap:

    [other files] PRE [text above] | SUF [a few lines below] [notes] MID [typed since the anchor]

All but the typed text is frozen in a `Frame`. The caller keeps that, and hands it back:

    prompt, frame = await build_prompt(cursor, form, surroundings)
    prompt = await continue_prompt(next_cursor, form, frame)  # One more token, or None.

`builder` makes frames, `window` and `heads` choose the text above, `notes` tell of recent edits,
`layout` fills a family's template, and `healing` mends the last typed token.
"""
