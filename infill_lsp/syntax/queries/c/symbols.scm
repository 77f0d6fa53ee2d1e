; A declarator is captured whole, as in `*name(int a)`. The name is its first word.
(comment) @comment

(struct_specifier name: (_) @name body: (_) @body) @definition.type
(union_specifier name: (_) @name body: (_) @body) @definition.type
(enum_specifier name: (_) @name body: (_) @body) @definition.type
(enumerator name: (_) @name) @definition.constant
(type_definition declarator: (_) @name) @definition.type
(type_definition
  type: [(type_identifier) @base (struct_specifier name: (_) @base) (union_specifier name: (_) @base)]
  declarator: (_) @name)
(type_definition
  type: [(struct_specifier body: (_) @body) (union_specifier body: (_) @body) (enum_specifier body: (_) @body)]
  declarator: (_) @name)

(function_definition type: (_)? @type declarator: (_) @name body: (_) @body) @definition.function
(declaration type: (_)? @type declarator: (_) @name) @definition.variable
(field_declaration type: (_) @type declarator: (_) @name) @definition.variable
(declaration
  declarator: [(function_declarator) (pointer_declarator declarator: (function_declarator))] @name) @definition.function
(field_declaration
  declarator: [(function_declarator) (pointer_declarator declarator: (function_declarator))] @name) @definition.function
(parameter_declaration type: (_) @type declarator: (_) @name) @definition.local
(preproc_def name: (_) @name value: (_)) @definition.constant
(preproc_function_def name: (_) @name value: (_)? @body) @definition.function
