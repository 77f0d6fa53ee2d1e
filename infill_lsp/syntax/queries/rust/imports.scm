(use_declaration argument: [(identifier) (scoped_identifier)] @module) @import
(use_list [(identifier) (scoped_identifier) (self)] @module)
(use_as_clause path: (_) @module alias: (_) @alias)
(use_wildcard (_) @module "*" @all)
(scoped_use_list path: (_) @prefix) @group
(use_declaration) @import
(mod_item name: (_) @module !body) @import
