-- Where and when suggestions are wanted.
local config = require("infill.config")
local menu = require("infill.menu")

local M = {}

local snooze_timer = assert(vim.uv.new_timer())

local function is_real_file(buffer)
  local name, options = vim.api.nvim_buf_get_name(buffer), vim.bo[buffer]
  return options.buftype == ""
    and options.modifiable
    and not options.binary
    and name ~= ""
    and not name:find("^%a[%w+.-]+://")
    and vim.fn.isdirectory(name) == 0
end

---@param filetype string
function M.allows_filetype(filetype)
  local filetypes = config.options.filetypes
  return vim.F.if_nil(filetypes[filetype], filetypes["*"], true)
end

--- Why the server must not see this buffer, or nil when it may.
---@return string?
function M.off_reason(buffer)
  if not config.options.enabled then
    return "off"
  elseif not is_real_file(buffer) then
    return "off in this buffer"
  elseif not M.allows_filetype(vim.bo[buffer].filetype) then
    return "off for this filetype"
  end
end

---@param minutes number 0 ends a snooze.
---@param on_end fun()
function M.snooze(minutes, on_end)
  snooze_timer:stop()
  if minutes > 0 then
    snooze_timer:start(math.ceil(minutes * 60000), 0, vim.schedule_wrap(on_end))
  end
end

function M.is_snoozed()
  return snooze_timer:is_active()
end

--- A Tab that accepted while a macro was recorded would do something else on replay.
function M.in_macro()
  return vim.fn.reg_recording() ~= "" or vim.fn.reg_executing() ~= ""
end

--- Whether ghost text may be on the screen now.
function M.may_show()
  return vim.fn.mode() == "i"
    and menu.state() ~= "picking"
    and not M.in_macro()
    and not M.off_reason(vim.api.nvim_get_current_buf())
end

--- Whether to ask without being told to. Inside a snippet, Tab is for the next field.
function M.may_ask_unprompted()
  return not (config.options.manual or M.is_snoozed() or vim.snippet.active({ direction = 1 }))
end

return M
