[(line_comment) (block_comment)] @comment
[(string_literal) (multiline_string_literal) (character_literal)] @string
(interpolation) @code
((identifier) @text (#match? @text "^`"))
(function_declaration "fun" @function)
