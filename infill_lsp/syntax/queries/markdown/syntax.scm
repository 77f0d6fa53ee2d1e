((html_block) @comment (#match? @comment "^<!--"))
(fenced_code_block (info_string (language) @language) (code_fence_content) @embedded)
