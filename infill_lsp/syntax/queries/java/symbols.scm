[(line_comment) (block_comment)] @comment
[(lambda_expression) (static_initializer) (object_creation_expression (class_body)) (enum_constant (class_body))] @scope

(class_declaration name: (_) @name body: (_) @body) @definition.type
(class_declaration name: (_) @name [(superclass (_) @base) (super_interfaces (type_list (_) @base))])
(interface_declaration name: (_) @name (extends_interfaces (type_list (_) @base))? body: (_) @body) @definition.type
(enum_declaration name: (_) @name body: (_) @body) @definition.type
(record_declaration name: (_) @name body: (_) @body) @definition.type
(annotation_type_declaration name: (_) @name body: (_) @body) @definition.type

(method_declaration type: (_) @type name: (_) @name body: (_)? @body) @definition.function
(constructor_declaration name: (_) @name body: (_) @body) @definition.function
(annotation_type_element_declaration name: (_) @name) @definition.function
(enum_constant name: (_) @name) @definition.variable
(field_declaration type: (_) @type declarator: (variable_declarator name: (_) @name)) @definition.variable
(constant_declaration type: (_) @type declarator: (variable_declarator name: (_) @name)) @definition.variable
(record_declaration parameters: (formal_parameters (formal_parameter name: (_) @name) @definition.field))

(formal_parameter type: (_) @type name: (_) @name) @definition.local
(local_variable_declaration type: (_) @type
  declarator: (variable_declarator name: (_) @name value: (_)? @value)) @definition.local
(resource type: (_) @type name: (_) @name) @definition.local
(enhanced_for_statement type: (_) @type name: (_) @name @definition.local)
