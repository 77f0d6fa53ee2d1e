; inherits: c
(lambda_expression) @scope

(class_specifier name: (_) @name body: (_) @body) @definition.type
(class_specifier name: (_) @name (base_class_clause [(type_identifier) (qualified_identifier) (template_type)] @base))
(struct_specifier name: (_) @name (base_class_clause [(type_identifier) (qualified_identifier) (template_type)] @base))
(alias_declaration name: (_) @name type: (_) @base) @definition.type
(declaration declarator: (reference_declarator (function_declarator)) @name) @definition.function
(field_declaration declarator: (reference_declarator (function_declarator)) @name) @definition.function
(init_declarator value: (_) @value) @name
(optional_parameter_declaration type: (_) @type declarator: (_) @name) @definition.local
(for_range_loop type: (_) @type declarator: (_) @name @definition.local right: (_) @each)
