; inherits: ecma

(class_declaration name: (_) @definition @outside)
(field_definition property: (_) @definition)
(formal_parameters (identifier) @definition)
(formal_parameters [(assignment_pattern) (rest_pattern)] @optional)
