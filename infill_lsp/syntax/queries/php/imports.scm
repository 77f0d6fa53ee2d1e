(namespace_use_declaration) @import
(namespace_use_declaration (namespace_name) @prefix) @group
(namespace_use_clause . [(qualified_name) (name)] @module alias: (_)? @alias)
(expression_statement
  [(require_expression (_) @module) (require_once_expression (_) @module)
   (include_expression (_) @module) (include_once_expression (_) @module)] @all) @import
