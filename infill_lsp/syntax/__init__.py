"""What we know of programming languages.

A language is a row of `languages.toml`, and perhaps a tree-sitter grammar with a folder in
`queries/`. Only the queries name a grammar's nodes. Without a grammar, Pygments finds comments
and strings.

A `DocumentSyntax` keeps an incremental tree of the text around an open document's cursor, and folds
it to an `Excerpt` of a few dozen lines that parses as the file does. An edit is judged by the
`Outline` of that excerpt, so no cost grows with the file:

    excerpt = DocumentSyntax().excerpt(cursor)
    Outline(excerpt.above + "f(1" + excerpt.below, excerpt.language).faults.loose  # 1

The captures of `syntax.scm`:

    @comment, @string   literals with delimiters; a docstring is a comment
    @string.lines       a string of whole lines, such as a here-document
    @unclosed           begins a string that runs to the end of the text
    @text               its quotes and brackets mean nothing
    @code               code again, inside a literal
    @function           lies in a function's first line
    @fault              an error that the grammar forgives
    @embedded           code in the language that @language or `#set! language` names
"""
