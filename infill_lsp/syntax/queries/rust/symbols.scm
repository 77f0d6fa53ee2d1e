[(line_comment) (block_comment)] @comment
(attribute_item) @attribute
(closure_expression) @scope

(struct_item name: (_) @name body: (field_declaration_list)? @body) @definition.type
(enum_item name: (_) @name body: (_) @body) @definition.type
(union_item name: (_) @name body: (_) @body) @definition.type
(trait_item name: (_) @name bounds: (trait_bounds (_) @base)? body: (_) @body) @definition.type
(type_item name: (_) @name type: (_) @base) @definition.type
(impl_item trait: (_)? @base
  type: [(type_identifier) @name (generic_type type: (_) @name) (scoped_type_identifier name: (_) @name)]
  body: (_) @body) @definition.extension
(field_declaration name: (_) @name type: (_) @type) @definition.variable
(enum_variant name: (_) @name) @definition.function

(function_item name: (_) @name return_type: (_)? @type body: (_) @body) @definition.function
(function_signature_item name: (_) @name return_type: (_)? @type) @definition.function
(macro_definition name: (_) @name ["{" "("] @body) @definition.function
(const_item name: (_) @name type: (_) @type) @definition.variable
(static_item name: (_) @name type: (_) @type) @definition.variable

(parameter pattern: (identifier) @name type: (_) @type) @definition.local
(let_declaration pattern: (identifier) @name type: (_)? @type value: (_)? @value) @definition.local
(let_condition pattern: (tuple_struct_pattern type: (_) (identifier) @name) value: (_) @value) @definition.local
(for_expression pattern: (identifier) @name @definition.local value: (_) @each)
