[(line_comment) (block_comment)] @comment
[(lambda_literal) (anonymous_initializer) (getter) (setter) (object_literal)] @scope

(class_declaration name: (_) @name [(class_body) (enum_class_body)]? @body) @definition.type
(object_declaration name: (_) @name (class_body)? @body) @definition.type
(class_declaration name: (_) @name (delegation_specifiers (_) @base))
(type_alias type: (_) @name (user_type) @base) @definition.type
(enum_entry (identifier) @name) @definition.variable

(function_declaration name: (_) @name (function_body)? @body) @definition.function
(function_declaration (user_type) @owner . name: (_) @name)
(function_declaration name: (_) @name (function_value_parameters) . [(user_type) (nullable_type)] @type)
(property_declaration (variable_declaration . (identifier) @name (_)? @type)) @definition.variable
(property_declaration (variable_declaration . (identifier) @name) "=" . (_) @value)
(class_parameter ["val" "var"] (identifier) @name . (_) @type) @definition.field
(parameter (identifier) @name . (_) @type) @definition.local
(for_statement (variable_declaration . (identifier) @name) @definition.local . (_) @each)
