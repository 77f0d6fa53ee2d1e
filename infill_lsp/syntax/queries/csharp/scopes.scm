(compilation_unit) @shared
(identifier) @reference
(member_access_expression name: (identifier) @member)
(member_access_expression "this" name: (identifier) @member.own)
(member_binding_expression name: (identifier) @member)
(qualified_name name: (identifier) @member)
(initializer_expression (assignment_expression left: (identifier) @member))
(argument name: (_) @keyword)

[(method_declaration) (constructor_declaration) (local_function_statement) (lambda_expression)] @scope.function
[(block) (for_statement) (foreach_statement) (catch_clause) (using_statement)] @scope
(class_declaration body: (_) @scope.class.open)
(struct_declaration body: (_) @scope.class.open)
(interface_declaration body: (_) @scope.class.open)
(enum_member_declaration_list) @scope.class.open

(class_declaration name: (_) @definition)
(struct_declaration name: (_) @definition)
(interface_declaration name: (_) @definition)
(record_declaration name: (_) @definition)
(enum_declaration name: (_) @definition)
(enum_member_declaration name: (_) @definition)
(property_declaration name: (_) @definition)
(method_declaration name: (_) @definition @outside @function parameters: (_) @parameters)
(local_function_statement name: (_) @definition @outside @function parameters: (_) @parameters)

(parameter name: (_) @definition) @parameter
(parameter "=") @optional
(implicit_parameter) @definition
(variable_declarator name: (_) @definition)
(foreach_statement left: (identifier) @definition)
(catch_declaration name: (_) @definition)
(declaration_expression name: (_) @definition)
(declaration_pattern name: (_) @definition)
