-- Which Neovim the plugin needs. This file must run on old ones too.
local M = {}

---@return string? problem
function M.problem()
  if vim.fn.has("nvim-0.12") == 1 then
    return nil
  end
  local version = vim.version()
  return ("Neovim 0.12 or newer is needed, and this is %d.%d. Upgrade Neovim."):format(
    version.major,
    version.minor
  )
end

return M
