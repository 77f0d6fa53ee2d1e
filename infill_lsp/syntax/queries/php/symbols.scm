(comment) @comment
[(anonymous_function) (arrow_function)] @scope

(class_declaration name: (_) @name body: (_) @body) @definition.type
(interface_declaration name: (_) @name (base_clause (_) @base)? body: (_) @body) @definition.type
(trait_declaration name: (_) @name body: (_) @body) @definition.type
(enum_declaration name: (_) @name body: (_) @body) @definition.type
(class_declaration name: (_) @name [(base_clause (_) @base) (declaration_list (use_declaration (_) @base))])

(function_definition name: (_) @name return_type: (_)? @type body: (_) @body) @definition.function
(method_declaration name: (_) @name return_type: (_)? @type body: (_)? @body) @definition.function
(const_declaration (const_element . (name) @name)) @definition.variable
(enum_case name: (_) @name) @definition.variable
(property_declaration type: (_)? @type (property_element name: (_) @name)) @definition.variable
(property_promotion_parameter type: (_)? @type name: (_) @name) @definition.field
((assignment_expression left: (member_access_expression object: (_) @_this name: (name) @name) right: (_) @value) @definition.field
  (#eq? @_this "$this"))

(simple_parameter type: (_)? @type name: (_) @name) @definition.local
(assignment_expression left: (variable_name) @name right: (_) @value) @definition.local
