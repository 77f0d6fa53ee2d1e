(import (qualified_identifier) @module "*"? @all (identifier)? @alias) @import
