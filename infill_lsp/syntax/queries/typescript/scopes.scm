; inherits: ecma

(type_identifier) @reference
[(abstract_class_declaration) (interface_declaration) (type_alias_declaration) (function_type)
  (function_signature) (method_signature) (abstract_method_signature) (call_signature)
  (index_signature) (conditional_type)] @scope
[(interface_body) (object_type) (enum_body)] @scope.class

(class_declaration name: (_) @definition @outside)
(abstract_class_declaration name: (_) @definition @outside)
(interface_declaration name: (_) @definition @outside)
(type_alias_declaration name: (_) @definition @outside)
(function_signature name: (_) @definition @outside)
(enum_declaration name: (_) @definition)
(type_parameter name: (_) @definition)
(mapped_type_clause name: (_) @definition)
(infer_type . (type_identifier) @definition)

(public_field_definition name: (_) @definition)
(property_signature name: (_) @definition)
(method_signature name: (_) @definition)
(enum_body name: (_) @definition)
(enum_assignment name: (_) @definition)
(nested_type_identifier name: (_) @member)

(required_parameter pattern: (identifier) @definition)
(optional_parameter pattern: (identifier) @definition)
[(optional_parameter) (required_parameter value: (_)) (required_parameter (rest_pattern))] @optional
(required_parameter pattern: (this)) @implicit
