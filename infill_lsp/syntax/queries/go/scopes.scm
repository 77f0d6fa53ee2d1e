(source_file) @shared
[(identifier) (type_identifier) (package_identifier)] @reference
(field_identifier) @member
(qualified_type name: (_) @member)
(composite_literal type: [(type_identifier) (qualified_type) (generic_type)]
  body: (_ (keyed_element key: (_ (identifier) @member))))
(literal_element (literal_value (keyed_element key: (_ (identifier) @member))))

[(function_declaration) (method_declaration) (func_literal) (function_type) (method_elem)] @scope.function
[(block) (if_statement) (for_statement) (expression_switch_statement) (type_switch_statement)
  (expression_case) (type_case) (default_case) (communication_case)] @scope
[(struct_type) (interface_type)] @scope.class
(_ parameters: (_) body: (block) @transparent)

(function_declaration name: (_) @definition @outside @function parameters: (_) @parameters)
(method_declaration name: (_) @definition @function parameters: (_) @parameters)
(parameter_declaration name: (_) @definition @parameter)
(variadic_parameter_declaration name: (_) @definition @parameter @optional)
(type_parameter_declaration name: (_) @definition)
(parameter_declaration type: (qualified_type) @outside)

(short_var_declaration left: (_ (identifier) @definition)) @declaration
(range_clause left: (_ (identifier) @definition) ":=") @declaration
(receive_statement left: (_ (identifier) @definition) ":=") @declaration
(type_switch_statement alias: (_ (identifier) @definition) value: (_) @outside)
(var_spec name: (identifier) @definition) @declaration
(const_spec name: (identifier) @definition)
(type_spec name: (_) @definition)
(type_alias name: (_) @definition)
(import_spec name: (package_identifier) @definition)
(field_declaration name: (_) @definition)
(method_elem name: (_) @definition)
