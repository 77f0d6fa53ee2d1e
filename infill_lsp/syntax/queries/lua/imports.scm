((assignment_statement (variable_list . (identifier) @alias)
  (expression_list . (function_call name: (identifier) @_require arguments: (arguments (string content: (_) @module))))) @import
  (#eq? @_require "require"))
((chunk (function_call name: (identifier) @_require arguments: (arguments (string content: (_) @module @all))) @import)
  (#eq? @_require "require"))
