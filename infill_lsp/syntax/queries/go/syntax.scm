(comment) @comment
[(interpreted_string_literal) (raw_string_literal) (rune_literal)] @string
[(function_declaration) (method_declaration) (func_literal)] @function
