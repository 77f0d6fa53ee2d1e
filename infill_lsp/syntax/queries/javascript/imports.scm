(import_statement source: (string (_) @module)) @import
(import_statement (import_clause [(identifier) @alias (namespace_import (identifier) @alias)])
  source: (string (_) @module)) @import
(import_statement (import_clause (named_imports (import_specifier name: (_) @name alias: (_)? @alias)))
  source: (string (_) @module)) @import
(export_statement "*" @all source: (string (_) @module)) @import
(export_statement (export_clause (export_specifier name: (_) @name alias: (_)? @alias))
  source: (string (_) @module)) @import
((variable_declarator
  name: [
    (identifier) @alias
    (object_pattern [(shorthand_property_identifier_pattern) @name (pair_pattern key: (_) @name value: (_) @alias)])]
  value: (call_expression function: (identifier) @_require arguments: (arguments (string (_) @module)))) @import
  (#eq? @_require "require"))
