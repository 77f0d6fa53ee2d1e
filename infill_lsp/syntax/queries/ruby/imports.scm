((call method: (identifier) @_require arguments: (argument_list (string . (string_content) @module @all .))) @import
  (#any-of? @_require "require" "require_relative" "load"))
