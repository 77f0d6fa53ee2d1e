(comment) @comment
[(string) (template_string)] @string
; A block comment that is not closed yet parses as a regular expression.
((regex) @string (#not-match? @string "^/[*]"))
(template_substitution) @code
(_ parameters: (formal_parameters) @function body: (statement_block))
