(comment) @comment
(string) @string
[(function_declaration) (function_definition)] @function

; The grammar takes a keyword that is out of place for a name.
((identifier) @fault (#eq? @fault "end"))
