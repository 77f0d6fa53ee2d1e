"""What is kept of an open document's syntax from one request to the next."""


class DocumentSyntax:
    """One for each open document. It catches up with the cursor that it is asked about."""
