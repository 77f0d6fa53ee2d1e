-- Keys are borrowed while a suggestion shows and given back after. At all other times Tab is
-- untouched, so no kind of mapping has to be imitated and the order of plugins does not matter.
local config = require("infill.config")

local M = {}

--- By their names in the `keys` option. One that returns false leaves the key its usual job.
---@alias infill.Actions table<string, fun(): boolean>

---@class infill.Loan
---@field key string
---@field ours function
---@field theirs table

---@type { actions: infill.Actions, buffer: integer, mode: string, loans: infill.Loan[] }?
local borrowed

--- The current buffer's own mapping of `key`, or an empty table.
local function buffer_mapping(key, mode)
  local mapping = vim.fn.maparg(key, mode, false, true)
  return mapping.buffer == 1 and mapping or {}
end

local function give_all_back()
  local held = borrowed
  borrowed = nil
  if not held or not vim.api.nvim_buf_is_valid(held.buffer) then
    return
  end
  vim.api.nvim_buf_call(held.buffer, function()
    -- Backwards, in case two actions share a key.
    for loan in vim.iter(held.loans):rev() do
      -- A mapping that another plugin made meanwhile stays.
      if buffer_mapping(loan.key, held.mode).callback == loan.ours then
        vim.keymap.del(held.mode, loan.key, { buffer = held.buffer })
        if next(loan.theirs) then
          vim.fn.mapset(loan.theirs)
        end
      end
    end
  end)
end

--- Give the keys back, unless they have been borrowed for other actions since.
---@param actions infill.Actions
function M.give_back(actions)
  if borrowed and borrowed.actions == actions then
    give_all_back()
  end
end

--- Fast typing can outdate a suggestion before any event tells us. The key then does its usual job.
local function with_fallback(key, action)
  return function()
    -- Not borrowed: another plugin kept this as its fallback, and remapping would loop.
    local mode = borrowed and "im" or "in"
    if not action() then
      give_all_back()
      vim.api.nvim_feedkeys(vim.keycode(key), mode, false)
    end
  end
end

--- Map keys in the current buffer, for the current mode: Insert or Normal.
---@param actions infill.Actions
function M.borrow(actions)
  local buffer, mode = vim.api.nvim_get_current_buf(), vim.fn.mode()
  local held = borrowed or {}
  if held.actions == actions and held.buffer == buffer and held.mode == mode then
    return
  end
  give_all_back()
  borrowed = { actions = actions, buffer = buffer, mode = mode, loans = {} }
  for name, action in vim.spairs(actions) do
    local key = config.options.keys[name]
    if key then
      local ours = with_fallback(key, action)
      table.insert(borrowed.loans, { key = key, ours = ours, theirs = buffer_mapping(key, mode) })
      vim.keymap.set(mode, key, ours, { buffer = buffer, nowait = true, desc = "infill: " .. name })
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
