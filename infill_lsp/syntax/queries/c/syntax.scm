(comment) @comment
[(string_literal) (char_literal) (system_lib_string)] @string
(number_literal) @text
(function_definition declarator: (_) @function)
