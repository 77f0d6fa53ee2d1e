(comment) @comment
(func_literal) @scope

(type_spec name: (_) @name) @definition.type
(type_spec name: (_) @name type: [(struct_type (field_declaration_list) @body) (interface_type "{" @body)])
(type_spec name: (_) @name type: (struct_type (field_declaration_list (field_declaration !name type: (_) @base))))
(type_spec name: (_) @name type: (interface_type (type_elem) @base))
(type_alias name: (_) @name type: (_) @base) @definition.type
(field_declaration name: (_) @name type: (_) @type) @definition.variable
(method_elem name: (_) @name result: (_)? @type) @definition.function
(function_declaration name: (_) @name result: (_)? @type body: (_)? @body) @definition.function
(method_declaration receiver: (parameter_list (parameter_declaration type: (_) @owner))
  name: (_) @name result: (_)? @type body: (_)? @body) @definition.function

(const_spec name: (identifier) @name) @definition.variable
(var_spec name: (identifier) @name type: (_)? @type value: (_)? @value) @definition.variable
(parameter_declaration name: (_) @name type: (_) @type) @definition.local
(short_var_declaration left: (expression_list . (identifier) @name) right: (expression_list . (_) @value)) @definition.local
(range_clause left: (expression_list (_) (identifier) @name) right: (_) @each) @definition.local
