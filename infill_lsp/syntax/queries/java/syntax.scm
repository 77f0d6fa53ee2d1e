[(line_comment) (block_comment)] @comment
[(string_literal) (character_literal)] @string
(method_declaration name: (_) @function)
(constructor_declaration name: (_) @function)
