-- Draws an edit as ghost text at the cursor, and tells how much of it can be seen.
local menu = require("infill.menu")
local suggestion = require("infill.suggestion")
local window = require("infill.window")

local M = {}

local namespace = vim.api.nvim_create_namespace("infill")

---@type integer?
local drawn_in

function M.clear()
  if drawn_in and vim.api.nvim_buf_is_valid(drawn_in) then
    vim.api.nvim_buf_clear_namespace(drawn_in, namespace, 0, -1)
  end
  drawn_in = nil
end

---@param edit infill.Edit
---@param place infill.Place
---@param note? string
---@return integer[] ends for each screen row, the bytes drawn up to its end
local function put(edit, place, note)
  M.clear()
  local left_width = vim.fn.strdisplaywidth(place.line:sub(1, place.column))
  local right = place.line:sub(place.column + 1)
  local chunks = { { edit.text, "InfillSuggestion" } }
  local room = window.room_at_cursor()
  -- When text right of the cursor is replaced or pushed down, cover it and draw what is left of
  -- it where it will end up, so that no closer shows twice.
  local covers = right ~= "" and (edit.replaced ~= "" or edit.text:find("\n") ~= nil)
  local right_width = vim.fn.strdisplaywidth(right, left_width)
  if vim.wo.wrap and right_width > room and not covers then
    room = math.huge -- Only one row can be covered, so Neovim wraps it with the rest of the line.
  elseif right ~= "" or not vim.wo.wrap then
    -- Inline text near the edge would scroll the view sideways, and so change its own room.
    local margin = vim.wo.wrap and 0 or vim.o.sidescrolloff + 2
    local first_line = (edit.text .. " " .. (note or "")):match("[^\n]*")
    covers = covers or #window.wrap({ { first_line } }, left_width, room - margin) > 1
  end
  if covers then
    table.insert(chunks, { right:sub(#edit.replaced + 1) })
  end
  if note then
    table.insert(chunks, { " " .. note, "InfillCounter" })
  end
  local rows, ends = window.wrap(chunks, left_width, room)
  if covers then
    table.insert(rows[1], { (" "):rep(right_width) })
  end

  drawn_in = place.buffer
  vim.api.nvim_buf_set_extmark(place.buffer, namespace, place.row, place.column, {
    virt_text = rows[1],
    virt_text_pos = covers and "overlay" or "inline",
    virt_lines = vim.list_slice(rows, 2),
    hl_mode = "replace", -- Combined, it would take on the look of a matched bracket before it.
  })
  return ends
end

local function describe_hidden(text)
  local _, count = text:gsub("\n", "")
  return count == 0 and "(…)" or ("(+%d line%s)"):format(count, count == 1 and "" or "s")
end

--- The view scrolls to make room. What still does not fit, or lies under a menu, is left out.
---@param edit infill.Edit
---@param place infill.Place
---@param counter? string such as "(2/3)"
---@return integer hidden how many bytes at the end of the edit's text cannot be seen
function M.draw(edit, place, counter)
  local ends = put(edit, place, counter)
  local rows = 1
  if menu.state() == "closed" then
    window.make_room(place.row, #ends - 1)
    rows = math.min(#ends, 1 + window.rows_below(place.row))
  end
  local shown = edit.text:sub(1, ends[rows] or 0)
  if shown ~= edit.text then
    shown = shown:match("^.*%S") or ""
  end
  -- Blanks can be seen only by the text that they push.
  if shown == "" or not (shown .. place.line:sub(place.column + 1)):find("%S") then
    M.clear()
    return #edit.text
  elseif shown ~= edit.text then
    put(suggestion.part(edit, shown), place, describe_hidden(edit.text:sub(#shown + 1)))
  end
  return #edit.text - #shown
end

return M
