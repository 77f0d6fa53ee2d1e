(comment) @comment
[(block) (lambda)] @scope

(class name: (_) @name superclass: (superclass (_) @base)? body: (_)? @body) @definition.type
(module name: (_) @name body: (_)? @body) @definition.type
((class name: (_) @name body: (body_statement (call method: (identifier) @_include arguments: (argument_list (_) @base))))
  (#any-of? @_include "include" "extend" "prepend"))
(method name: (_) @name body: (_)? @body) @definition.function
(singleton_method name: (_) @name body: (_)? @body) @definition.function
((call method: (identifier) @_attribute arguments: (argument_list (simple_symbol) @name)) @definition.variable
  (#any-of? @_attribute "attr_reader" "attr_writer" "attr_accessor"))

(assignment left: (constant) @name right: (_) @value) @definition.variable
(assignment left: (instance_variable) @name @private right: (_) @value) @definition.field
(assignment left: (identifier) @name right: (_) @value) @definition.local
(method_parameters (identifier) @name @definition.local)
