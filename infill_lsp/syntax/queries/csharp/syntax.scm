(comment) @comment
[
  (string_literal) (verbatim_string_literal) (raw_string_literal) (character_literal)
  (interpolated_string_expression)
] @string
(interpolation) @code
(preproc_arg) @text
(method_declaration name: (_) @function)
(constructor_declaration name: (_) @function)
