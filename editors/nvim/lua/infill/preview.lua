-- Draws a next edit: the old text struck through, and the new after the end of its line, so that
-- no code moves. Only new text that does not fit there gets rows of its own.
local Layer = require("infill.layer")
local config = require("infill.config")
local window = require("infill.window")

local M = {}

local layer = Layer.new("infill.next_edit")

function M.clear()
  layer:clear()
end

local function key_name()
  return ((config.options.keys.accept or "Accept"):gsub("^<(.*)>$", "%1"))
end

--- Draw after the end of a line, if one row there is enough.
---@return boolean drawn
local function beside(row, chunks)
  local room = window.room_at(row, #vim.fn.getline(row + 1))
  local rows = window.wrap(chunks, 0, (room or 0) - 1)
  if #rows == 1 then
    -- The lowest priority comes first, so a diagnostic cannot push it out of the window.
    local options =
      { virt_text = rows[1], virt_text_pos = "eol", priority = 0, hl_mode = "combine" }
    layer:mark(row, 0, options)
  end
  return #rows == 1
end

---@return boolean fits
local function below(row, chunks)
  local rows = window.wrap(chunks, 0)
  layer:mark(row, 0, { virt_lines = rows })
  return #rows <= window.rows_below(row)
end

--- The same change in whole words. An insertion takes in a neighbour, which shows where it goes.
---@param site infill.Site
---@return infill.Site
local function widened(site)
  local left, right = "", ""
  if vim.fn.match({ site.old, site.new }, [[^\k]]) >= 0 then
    left = vim.fn.matchstr(site.before, [[\k*$]])
  end
  if vim.fn.match({ site.old, site.new }, [[\k$]]) >= 0 then
    right = vim.fn.matchstr(site.after, [[^\k*]])
  end
  if not (left .. site.old .. right):find("[^ \t]") then
    left = vim.fn.matchstr(site.before, [[\v(\k+|\S)\s*$]])
    right = left == "" and vim.fn.matchstr(site.after, [[\v^\s*(\k+|\S)]]) or ""
  end
  return vim.tbl_extend("force", site, {
    before = site.before:sub(1, #site.before - #left),
    old = left .. site.old .. right,
    new = left .. site.new .. right,
    after = site.after:sub(#right + 1),
  })
end

--- Nothing is drawn unless all of the change can be seen in the current window.
---@param site infill.Site
---@return boolean drawn
function M.draw(site)
  M.clear()
  site = widened(site)
  local old_lines = vim.split(site.before .. site.old, "\n", { plain = true })
  if #old_lines > 1 and old_lines[#old_lines] == "" then
    table.remove(old_lines) -- Whole lines: the next one is not touched.
  end
  local final_row = vim.api.nvim_buf_line_count(0) - 1
  local row = math.min(site.row, final_row)
  local end_row, end_column = math.min(row + #old_lines - 1, final_row), #old_lines[#old_lines]
  if not (window.room_at(row, #site.before) and window.room_at(end_row, end_column - 1)) then
    return false
  end
  local struck = { end_row = end_row, end_col = end_column, hl_group = "InfillOldText" }
  layer:mark(row, #site.before, struck)

  local key = { " " .. key_name(), "InfillHint" }
  local new = { (site.new:gsub("\n$", "")), "InfillNewText" }
  local chunks = site.new == "" and { { " delete:", "InfillHint" }, key }
    or { { " → ", "InfillHint" }, new, key }
  local indent = { (site.before:gsub("[^ \t].*", "")) }
  if
    beside(end_row, chunks) or below(end_row, site.new == "" and chunks or { indent, new, key })
  then
    return true
  end
  M.clear()
  return false
end

--- Say at the cursor's line where the next edit is.
---@param buffer integer
---@param row integer 0-based
function M.draw_hint(buffer, row)
  M.clear()
  local cursor_row = vim.fn.line(".") - 1
  local where = ("%s line %d"):format(row < cursor_row and "↑" or "↓", row + 1)
  if buffer ~= vim.api.nvim_get_current_buf() then
    local name = vim.fn.fnamemodify(vim.api.nvim_buf_get_name(buffer), ":~:.")
    where = ("→ %s:%d"):format(vim.fn.strtrans(name), row + 1)
  end
  local chunks = { { (" %s %s"):format(key_name(), where), "InfillHint" } }
  if not beside(cursor_row, chunks) then
    below(cursor_row, chunks)
  end
end

return M
