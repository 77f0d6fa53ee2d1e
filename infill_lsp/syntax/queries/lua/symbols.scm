; A name is captured with its table, as in `M.name`. The table is its owner.
(comment) @comment
(function_definition) @scope

(function_declaration name: (_) @name body: (_)? @body) @definition.function
(assignment_statement (variable_list . (_) @name) (expression_list . (_) @value)) @definition.variable
(assignment_statement (variable_list . (_) @name) (expression_list . (table_constructor) @body)) @definition.type
(assignment_statement (variable_list . (_) @name)
  (expression_list . (function_definition body: (_)? @body))) @definition.function
(field name: (identifier) @name value: (function_definition body: (_)? @body)) @definition.function
((function_declaration name: (_) @name) @private (#match? @private "^local"))
(parameters (identifier) @name @definition.local)
