(comment) @comment
[(string) (template_string) (regex)] @string
(template_substitution) @code
(_ parameters: (formal_parameters) @function body: (statement_block))
