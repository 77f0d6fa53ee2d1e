(comment) @comment
[
  (string) (regex) (character) (heredoc_body) (string_array) (symbol_array) (subshell)
  (delimited_symbol)
] @string
(interpolation) @code
[(heredoc_beginning) (global_variable)] @text
[(method) (singleton_method)] @function

; The grammar takes a keyword that is out of place for a name.
([(program (identifier) @fault) (body_statement (identifier) @fault)] (#eq? @fault "end"))
