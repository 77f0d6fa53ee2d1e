-- Keys are borrowed while ghost text shows and given back after. At all other times Tab is
-- untouched, so no kind of mapping has to be imitated and the order of plugins does not matter.
local config = require("infill.config")

local M = {}

---@type { buffer: integer, loans: { key: string, ours: function, theirs: table }[] }?
local borrowed

--- The current buffer's own mapping of `key` in Insert mode, or an empty table.
local function buffer_mapping(key)
  local mapping = vim.fn.maparg(key, "i", false, true)
  return mapping.buffer == 1 and mapping or {}
end

function M.give_back()
  local held = borrowed
  borrowed = nil
  if not held or not vim.api.nvim_buf_is_valid(held.buffer) then
    return
  end
  vim.api.nvim_buf_call(held.buffer, function()
    -- Backwards, in case two actions share a key.
    for loan in vim.iter(held.loans):rev() do
      -- A mapping that another plugin made meanwhile stays.
      if buffer_mapping(loan.key).callback == loan.ours then
        vim.keymap.del("i", loan.key, { buffer = held.buffer })
        if next(loan.theirs) then
          vim.fn.mapset(loan.theirs)
        end
      end
    end
  end)
end

--- Fast typing can outdate a suggestion before any event tells us. The key then does its usual job.
local function with_fallback(key, action)
  return function()
    -- Not borrowed: another plugin kept this as its fallback, and remapping would loop.
    local mode = borrowed and "im" or "in"
    if not action() then
      M.give_back()
      vim.api.nvim_feedkeys(vim.keycode(key), mode, false)
    end
  end
end

---@param actions table<string, fun(): boolean> by their names in the `keys` option
function M.borrow(actions)
  local buffer = vim.api.nvim_get_current_buf()
  if borrowed and borrowed.buffer == buffer then
    return
  end
  M.give_back()
  borrowed = { buffer = buffer, loans = {} }
  for name, action in vim.spairs(actions) do
    local key = config.options.keys[name]
    if key then
      local loan = { key = key, ours = with_fallback(key, action), theirs = buffer_mapping(key) }
      table.insert(borrowed.loans, loan)
      vim.keymap.set("i", key, loan.ours, { buffer = buffer, desc = "infill: " .. name })
    end
  end
end

--- The one lasting mapping, which is made only if its key is free.
---@param suggest fun()
function M.map_suggest(suggest)
  local key = config.options.keys.suggest
  if key and vim.fn.maparg(key, "i") == "" then
    vim.keymap.set("i", key, suggest, { desc = "infill: suggest" })
  end
end

return M
