(import_spec name: (package_identifier)? @alias path: (interpreted_string_literal (_) @module)) @import
