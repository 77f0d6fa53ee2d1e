(comment) @comment
(quoted_attribute_value) @string
[(text) (raw_text)] @text

; The grammar forgives both a stray end tag and a missing one.
(erroneous_end_tag) @fault
((element (start_tag (tag_name) @fault) [(element) (text) (entity) (comment)] .)
  (#not-match? @fault "^(?i:area|base|br|col|embed|hr|img|input|link|meta|source|track|wbr)$"))
((element (start_tag (tag_name) @fault) .)
  (#not-match? @fault "^(?i:area|base|br|col|embed|hr|img|input|link|meta|source|track|wbr)$"))

((script_element (start_tag) @_tag (raw_text) @embedded)
  (#not-match? @_tag "lang=|type=.(?!module|text/javascript)")
  (#set! language "javascript"))
(script_element
  (start_tag (attribute (attribute_name) @_name (quoted_attribute_value (attribute_value) @language)))
  (raw_text) @embedded
  (#eq? @_name "lang"))
((style_element (raw_text) @embedded) (#set! language "css"))
