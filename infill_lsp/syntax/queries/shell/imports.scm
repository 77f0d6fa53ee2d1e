((command name: (_) @_source . argument: (_) @module @all) @import
  (#any-of? @_source "source" "."))
