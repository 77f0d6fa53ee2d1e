-- Where the server's program is.
local config = require("infill.config")

local M = {}

local NAME = "infill-lsp"

--- The environment that the installer makes when there is neither uv nor pipx.
function M.private_venv()
  return vim.fs.joinpath(vim.fn.stdpath("data"), "infill", "venv")
end

function M.private_bin()
  return vim.fs.joinpath(M.private_venv(), vim.fn.has("win32") == 1 and "Scripts" or "bin")
end

--- A Neovim started from a desktop often lacks the folders of uv and pipx on its PATH.
local function candidates()
  local paths = { NAME }
  local function add(folder)
    if folder then
      table.insert(paths, vim.fs.normalize(vim.fs.joinpath(folder, NAME)))
    end
  end
  add(vim.env.UV_TOOL_BIN_DIR)
  add(vim.env.PIPX_BIN_DIR)
  add(vim.env.XDG_BIN_HOME)
  add(vim.env.XDG_DATA_HOME and vim.env.XDG_DATA_HOME .. "/../bin")
  add("~/.local/bin")
  add(M.private_bin())
  return paths
end

--- The command that starts the server, or nil and why there is none.
---@return string[]? command
---@return string? problem
function M.command()
  local given = config.options.cmd
  for _, candidate in ipairs(given and { vim.fs.normalize(given[1]) } or candidates()) do
    local program = vim.fn.exepath(candidate)
    if program ~= "" then
      return { program, unpack(given or {}, 2) }
    end
  end
  if given then
    return nil, ("%s is not a program that can be run. Correct the cmd option."):format(given[1])
  end
  return nil, NAME .. " is not installed. Run :Infill install, or set the cmd option."
end

return M
