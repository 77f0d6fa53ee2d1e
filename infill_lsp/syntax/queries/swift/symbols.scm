[(comment) (multiline_comment)] @comment
[(lambda_literal) (computed_property)] @scope

(class_declaration name: (type_identifier) @name body: (_) @body) @definition.type
(class_declaration name: (user_type) @name body: (_) @body) @definition.extension
(class_declaration name: (_) @name (inheritance_specifier) @base)
(protocol_declaration name: (_) @name body: (_) @body) @definition.type
(typealias_declaration (type_identifier) @name "=" . (_) @base) @definition.type
(enum_entry (simple_identifier) @name) @definition.variable

; One pattern, since each about a function takes a quarter of a second to compile.
(function_declaration name: (simple_identifier) @name
  [(user_type) (optional_type) (array_type)]? @type body: (function_body) @body) @definition.function
(protocol_function_declaration "func" . (simple_identifier) @name) @definition.function
(protocol_function_declaration "func" . (simple_identifier) @name "->" . (_) @type)
(init_declaration "init" @name body: (_)? @body) @definition.function
(property_declaration (pattern (simple_identifier) @name) (type_annotation)? @type
  value: (_)? @value (computed_property)? @body) @definition.variable
(protocol_property_declaration (pattern (simple_identifier) @name) (type_annotation)? @type) @definition.variable
(parameter (simple_identifier) @name . ":" (_) @type .) @definition.local
(for_statement (pattern (simple_identifier) @name) @definition.local collection: (_) @each)
