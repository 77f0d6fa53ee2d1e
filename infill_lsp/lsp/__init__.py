"""The language server. It converts messages and positions, and leaves all decisions to a `Session`.

    bytes → framing → decoding → protocol → server
        documents     didChange → Session.edit
        completions   inlineCompletion → Session.complete
        backend       settings → Session.attach

`reporting` is the way back: status, progress and messages.
"""
