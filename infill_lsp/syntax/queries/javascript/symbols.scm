; inherits: ecmascript
(class_declaration name: (_) @name (class_heritage (_) @base))
(field_definition property: (_) @name value: (_)? @value) @definition.variable
(field_definition property: (_) @name value: (arrow_function body: (_) @body)) @definition.function
(formal_parameters (identifier) @name @definition.local)
