; inherits: ecma
(template_literal_type) @string
