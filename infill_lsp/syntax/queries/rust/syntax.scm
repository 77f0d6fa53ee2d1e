[(line_comment) (block_comment)] @comment
[(string_literal) (raw_string_literal) (char_literal)] @string
; Lifetimes and labels
"'" @text
(function_item name: (_) @function)
