(translation_unit) @shared
[(identifier) (type_identifier)] @reference
(field_identifier) @member
(preproc_arg) @unparsed

[(function_definition) (preproc_function_def) (parameter_list)] @scope.function
[(compound_statement) (for_statement)] @scope
(field_declaration_list) @scope.class.open
; A definition's parameters belong to its body, and a prototype's to nothing else.
(function_definition declarator: [
  (function_declarator declarator: (_) @outside parameters: (_) @transparent)
  (_ (function_declarator declarator: (_) @outside parameters: (_) @transparent))
  (_ (_ (function_declarator declarator: (_) @outside parameters: (_) @transparent)))
])
(function_declarator declarator: [(identifier) (field_identifier)] @function parameters: (_) @parameters)
((parameter_declaration) @parameter (#not-eq? @parameter "void"))

(_ declarator: [(identifier) (field_identifier) (type_identifier)] @definition)
(declaration declarator: (init_declarator declarator: (_) @declaration))
(struct_specifier name: (_) @definition body: (_))
(union_specifier name: (_) @definition body: (_))
(enum_specifier name: (_) @definition body: (_))
(enumerator name: (_) @definition)
(preproc_def name: (_) @definition)
(preproc_function_def name: (_) @definition @outside)
(preproc_params (identifier) @definition)
