(import_declaration (scoped_identifier) @module (asterisk)? @all) @import
