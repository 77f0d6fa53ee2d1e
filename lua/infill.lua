-- Plugin managers put the repository's root on 'runtimepath'; the plugin is in editors/nvim.
local root = vim.fn.fnamemodify(debug.getinfo(1, "S").source:sub(2), ":p:h:h")
local plugin = root .. "/editors/nvim"

vim.opt.runtimepath:prepend(plugin)
return dofile(plugin .. "/lua/infill/init.lua")
