(comment) @comment
[(string) (raw_string) (ansi_c_string)] @string
[(heredoc_body) (heredoc_end)] @string.lines
(string [(command_substitution) (expansion)] @code)
(ERROR (heredoc_start) @unclosed)
[(word) (regex) (extglob_pattern) (heredoc_start)] @text
(case_item ["(" ")"] @text)
(function_definition) @function

; The grammar takes a keyword that is out of place for a name.
((command_name) @fault (#any-of? @fault "done" "fi" "esac" "then" "do" "else" "elif" "}"))
