(comment) @comment
[(string) (encapsed_string) (heredoc) (nowdoc) (shell_command_expression)] @string
(ERROR (heredoc_start) @unclosed)
(text) @text
(function_definition name: (_) @function)
(method_declaration name: (_) @function)
