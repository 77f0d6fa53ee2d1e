[(comment) (documentation_comment)] @comment
[(lambda_expression) (accessor_list)] @scope

(class_declaration name: (_) @name body: (_)? @body) @definition.type
(struct_declaration name: (_) @name body: (_)? @body) @definition.type
(interface_declaration name: (_) @name body: (_)? @body) @definition.type
(record_declaration name: (_) @name body: (_)? @body) @definition.type
(enum_declaration name: (_) @name body: (_)? @body) @definition.type
(delegate_declaration name: (_) @name) @definition.type
(class_declaration name: (_) @name (base_list (_) @base))
(interface_declaration name: (_) @name (base_list (_) @base))
(record_declaration name: (_) @name (base_list (_) @base))

(method_declaration returns: (_) @type name: (_) @name body: (_)? @body) @definition.function
(constructor_declaration name: (_) @name body: (_)? @body) @definition.function
(property_declaration type: (_) @type name: (_) @name [(accessor_list) (arrow_expression_clause)] @body) @definition.variable
(field_declaration (variable_declaration type: (_) @type (variable_declarator name: (_) @name))) @definition.variable
(enum_member_declaration name: (_) @name) @definition.variable
(record_declaration (parameter_list (parameter name: (_) @name) @definition.field))

(parameter type: (_) @type name: (_) @name) @definition.local
(variable_declaration type: (_) @type (variable_declarator name: (_) @name (_)? @value)) @definition.local
(foreach_statement type: (_) @type left: (identifier) @name @definition.local right: (_) @each)
