(comment) @comment
(expression_statement . (string) @comment .)
(string) @string
(interpolation) @code
(function_definition name: (_) @function)

; The grammar lets a body be empty; Python does not.
((block) @fault (#eq? @fault ""))
