"""Runs a model. An engine knows tokens, and nothing of files or cursors.

    opened = await open_engine(settings, Observer())
    (prompt,) = await opened.engine.tokenize(["x = "])
    async for step in opened.engine.generate(prompt, 8, Constraint(), Sampling()):
        print(step.text, step.probability)

`protocol.Engine` lists what an engine may be able to do, and callers ask those attributes, never
its class. `local/` engines run in a child process, and `remote/` ones are known by an address.
"""
