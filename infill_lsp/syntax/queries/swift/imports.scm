(import_declaration (identifier) @module @all) @import
