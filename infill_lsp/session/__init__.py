"""The core. Every front end and benchmark drives a `Session`, and nothing below it.

    session = Session(settings)
    session.attach(profile, engine)
    session.open(Snapshot("def add(a, b):\\n    \\n", key, path, root))
    session.edit(key, TextEdit(19, 19, "re"))
    outcome = await session.complete(session.cursor(key, 21))

All that is known of a document is in its `DocumentState`. A request goes to the `Answerer`, which
tries the last suggestion, then a running generation, and then a prompt from the `Planner`. The
`Scheduler` gives the engine to one piece of work at a time, and between requests that is `jobs/`.
"""
