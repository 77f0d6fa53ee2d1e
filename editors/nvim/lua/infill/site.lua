-- Where a next edit applies: finding it in its buffer, going there, and making the change.
local policy = require("infill.policy")
local suggestion = require("infill.suggestion")
local ui = require("infill.ui")
local window = require("infill.window")

local M = {}

--- An item of `textDocument/copilotInlineEdit`.
---@class infill.NextEdit
---@field text string
---@field oldText string?
---@field range lsp.Range
---@field textDocument { uri: string, version: integer? }
---@field command lsp.Command?

--- Rows are 0-based, and columns in bytes. `before` and `after` are the rest of its lines.
---@class infill.Site
---@field row integer
---@field end_row integer
---@field before string
---@field old string
---@field new string
---@field after string

local function with_lf(text)
  return (text:gsub("\r\n", "\n"))
end

---@param edit infill.NextEdit
function M.buffer(edit)
  return vim.uri_to_bufnr(edit.textDocument.uri)
end

--- Whether the edit was made for its document as that is now, and suggestions are wanted there.
---@param edit infill.NextEdit
function M.is_current(edit)
  local buffer, version = M.buffer(edit), edit.textDocument.version
  if not vim.api.nvim_buf_is_loaded(buffer) then
    local name = vim.api.nvim_buf_get_name(buffer)
    return policy.allows_filetype(vim.filetype.match({ filename = name }) or "")
  elseif policy.off_reason(buffer) then
    return false
  elseif type(version) == "number" then
    return version == vim.lsp.util.buf_versions[buffer]
  end
  return not vim.bo[buffer].modified -- The server read the file.
end

--- The edit's site in the current buffer, or nil when other text stands there.
---@param edit infill.NextEdit
---@param encoding string
---@return infill.Site?
function M.find(edit, encoding)
  local first, last = edit.range.start, edit.range["end"]
  local lines = vim.api.nvim_buf_get_lines(0, first.line, last.line + 1, false)
  if last.line == vim.api.nvim_buf_line_count(0) then
    table.insert(lines, "") -- To the server, the final line end begins another line.
  end
  if #lines == 0 or #lines ~= last.line - first.line + 1 then
    return nil
  end
  local before = lines[1]:sub(1, vim.str_byteindex(lines[1], encoding, first.character, false))
  local last_line = lines[#lines]
  local after = last_line:sub(vim.str_byteindex(last_line, encoding, last.character, false) + 1)
  local old = table.concat(lines, "\n"):sub(#before + 1, -#after - 1)
  if type(edit.oldText) == "string" and with_lf(edit.oldText) ~= old then
    return nil
  end
  local new = with_lf(edit.text)
  return {
    row = first.line,
    end_row = last.line,
    before = before,
    old = old,
    new = new,
    after = after,
  }
end

--- Put the cursor after `text`, which starts a line of the buffer.
local function move_past(row, text)
  local lines = vim.split(text, "\n", { plain = true })
  vim.fn.cursor(row + #lines, #lines[#lines] + 1)
  vim.fn.winline() -- Scrolls to the cursor now.
end

local function open(buffer)
  if
    buffer ~= vim.api.nvim_get_current_buf() and vim.fn.win_gotoid(vim.fn.bufwinid(buffer)) == 0
  then
    vim.cmd("hide buffer " .. buffer)
    vim.bo.buflisted = true
  end
end

--- Open the edit's file if need be, and bring its site into view. CTRL-O leads back.
---@param edit infill.NextEdit
---@param encoding string
function M.visit(edit, encoding)
  suggestion.as_undo_step(function()
    vim.cmd("normal! m'")
    local opened, problem = pcall(open, M.buffer(edit))
    if not opened then
      return ui.info("Cannot go to the next edit. " .. (problem:match("E%d+: .*") or problem))
    end
    local site = M.find(edit, encoding)
    if site then
      move_past(site.row, site.before .. site.old)
      vim.cmd("normal! zv")
      move_past(site.row, site.before)
      -- Half a window also shows what follows, and holds the new text.
      window.make_room(site.row, math.floor(vim.fn.winheight(0) / 2))
    end
  end)
end

--- Make the edit in the current buffer, and leave the cursor after it.
---@param edit infill.NextEdit
---@param encoding string
function M.apply(edit, encoding)
  local site = assert(M.find(edit, encoding))
  suggestion.as_undo_step(function()
    vim.cmd("normal! m'")
    local change = { range = vim.deepcopy(edit.range), newText = site.new }
    vim.lsp.util.apply_text_edits({ change }, vim.api.nvim_get_current_buf(), encoding)
    move_past(site.row, site.before .. site.new)
  end)
end

return M
