-- Draws an edit as ghost text at the cursor.
local M = {}

local namespace = vim.api.nvim_create_namespace("infill")

---@type integer?
local drawn_in

function M.define_highlights()
  vim.api.nvim_set_hl(0, "InfillSuggestion", { link = "ComplHint", default = true })
  vim.api.nvim_set_hl(0, "InfillCounter", { link = "ComplHintMore", default = true })
end

function M.clear()
  if drawn_in and vim.api.nvim_buf_is_valid(drawn_in) then
    vim.api.nvim_buf_clear_namespace(drawn_in, namespace, 0, -1)
  end
  drawn_in = nil
end

--- Virtual text does not follow the buffer's tab stops.
local function expand_tabs(text, start_width)
  local expanded = ""
  for plain, tab in text:gmatch("([^\t]*)(\t?)") do
    expanded = expanded .. plain
    local width = start_width + vim.fn.strdisplaywidth(expanded)
    expanded = expanded .. (" "):rep(vim.fn.strdisplaywidth(tab, width))
  end
  return expanded
end

---@param edit infill.Edit
---@param place infill.Place
---@param counter? string such as "(2/3)"
function M.draw(edit, place, counter)
  M.clear()
  local left_width = vim.fn.strdisplaywidth(place.line:sub(1, place.column))
  local right = place.line:sub(place.column + 1)
  local rows = {}
  for index, line in ipairs(vim.split(edit.text, "\n", { plain = true })) do
    rows[index] = { { expand_tabs(line, index == 1 and left_width or 0), "InfillSuggestion" } }
  end

  -- When text right of the cursor is replaced or pushed down, cover it and draw what is left of
  -- it where it will end up, so that no closer shows twice.
  local covers = right ~= "" and (edit.replaced ~= "" or #rows > 1)
  if covers then
    table.insert(rows[#rows], { right:sub(#edit.replaced + 1) })
  end
  if counter then
    table.insert(rows[#rows], { " " .. counter, "InfillCounter" })
  end
  if covers then
    table.insert(rows[1], { (" "):rep(vim.fn.strdisplaywidth(right, left_width)) })
  end

  drawn_in = place.buffer
  vim.api.nvim_buf_set_extmark(place.buffer, namespace, place.row, place.column, {
    virt_text = rows[1],
    virt_text_pos = covers and "overlay" or "inline",
    virt_lines = vim.list_slice(rows, 2),
    hl_mode = covers and "replace" or "combine",
  })
end

return M
