-- Next edits: after a change, asks for one that follows from it, and offers it on Tab.
-- Ghost text comes first, so nothing is asked while that shows or is awaited.
local Request = require("infill.request")
local completion = require("infill.completion")
local keys = require("infill.keys")
local menu = require("infill.menu")
local policy = require("infill.policy")
local preview = require("infill.preview")
local server = require("infill.server")
local site = require("infill.site")
local status = require("infill.status")
local suggestion = require("infill.suggestion")

local M = {}

local PAUSE_MS = 300

local request = Request.new("textDocument/copilotInlineEdit")
local timer = assert(vim.uv.new_timer())
local is_due, was_inserting = false, false
--- The state that the request, and then the offer, holds for.
---@type { place: infill.Place, version: integer }?
local asked
---@type { edit: infill.NextEdit, encoding: string, view: "edit"|"hint"|nil, seen: boolean? }?
local offer
--- Where Tab last put the cursor.
---@type infill.Place?
local landing

local function accept()
  return M.accept()
end

local ACTIONS = {
  i = {
    accept = accept,
    dismiss = function()
      return M.dismiss()
    end,
  },
  n = {
    accept = accept,
    dismiss_edit = function()
      M.dismiss()
      return false -- Esc is often mapped, to :nohlsearch for one.
    end,
  },
}

local function version()
  return vim.lsp.util.buf_versions[vim.api.nvim_get_current_buf()]
end

local function has_landed()
  return vim.deep_equal(landing, suggestion.here())
end

--- In Normal mode the user may look around. In Insert mode, moving on passes the offer over.
local function is_current()
  local here = suggestion.here()
  return asked ~= nil
    and asked.place.buffer == here.buffer
    and asked.version == version()
    and (vim.fn.mode() ~= "i" or vim.deep_equal(asked.place, here))
end

--- Whether Tab has no other job: ghost text, a menu, a snippet or indenting.
local function is_tab_free()
  if not server.client() or policy.in_macro() or not policy.may_ask_unprompted() then
    return false
  elseif vim.fn.mode() ~= "i" then
    return vim.fn.mode(true) == "n"
  end
  local here = suggestion.here()
  local indents = not here.line:sub(1, here.column):find("%S") and not has_landed()
  return not (indents or menu.state() ~= "closed" or completion.is_visible())
end

---@return "edit"|"hint"|nil view nil when the edit no longer applies
local function draw()
  local buffer = site.buffer(offer.edit)
  if not site.is_current(offer.edit) then
    return nil
  elseif buffer == vim.api.nvim_get_current_buf() then
    local found = site.find(offer.edit, offer.encoding)
    if not found then
      return nil
    elseif preview.draw(found) then
      return "edit"
    end
  end
  preview.draw_hint(buffer, offer.edit.range.start.line)
  return "hint"
end

local function render()
  preview.clear()
  if offer then
    offer.view = nil
    if is_current() and is_tab_free() then
      offer.view = draw()
      offer = offer.view and offer
    end
  end
  local shows = offer and offer.view
  if shows and not offer.seen then
    offer.seen = true
    status.redraw()
    server.notify("textDocument/didShowInlineEdit", { item = offer.edit })
  end
  -- A Tab that is quicker than the next answer must not indent, or follow the jump list.
  if shows or (request:is_pending() and has_landed() and is_tab_free()) then
    keys.borrow(ACTIONS[vim.fn.mode()])
  else
    vim.iter(vim.tbl_values(ACTIONS)):each(keys.give_back)
  end
end

local function forget()
  request:cancel()
  asked, offer = nil, nil
end

local function ask()
  timer:stop()
  is_due, asked = false, { place = suggestion.here(), version = version() }
  request:send({ textDocument = { version = asked.version } }, function(result, encoding)
    local edit = (result.edits or {})[1]
    offer = edit and { edit = edit, encoding = encoding }
    render()
  end)
end

function M.clear()
  timer:stop()
  is_due, landing = false, nil
  forget()
  render()
end

--- Bring the offer up to date after any change of text, cursor, mode or view.
function M.update()
  if asked and not is_current() then
    forget()
  end
  if was_inserting and vim.fn.mode(true) == "n" then
    is_due = not offer
  end
  was_inserting = vim.fn.mode() == "i"
  M.ask_if_due()
  render()
end

function M.ask_if_due()
  if is_due and not completion.is_waiting() and is_tab_free() then
    ask()
  end
end

function M.text_changed()
  if not is_current() then
    is_due = false
    timer:start(
      PAUSE_MS,
      0,
      vim.schedule_wrap(function()
        is_due = not (timer:is_active() or is_current())
        M.ask_if_due()
      end)
    )
  end
end

function M.is_visible()
  return offer ~= nil and offer.view ~= nil and is_current() and is_tab_free()
end

--- Whether the user is following next edits, which ghost text would interrupt.
function M.is_active()
  return M.is_visible() or has_landed()
end

local function jump()
  local followed = offer
  site.visit(followed.edit, followed.encoding)
  server.sync(vim.api.nvim_get_current_buf())
  landing = suggestion.here()
  asked, offer = { place = landing, version = version() }, followed
  render()
  if offer and offer.view ~= "edit" then
    M.clear() -- It cannot be shown whole, so it cannot be accepted.
  end
end

local function apply()
  local edit = offer.edit
  site.apply(edit, offer.encoding)
  offer, landing = nil, suggestion.here()
  if type(edit.command) == "table" then
    local command = { command = edit.command.command, arguments = edit.command.arguments }
    server.request("workspace/executeCommand", command, function() end)
  end
  ask()
  render()
end

--- Make the edit if it is on the screen, or else go to it.
function M.accept()
  if not M.is_visible() then
    return request:is_pending() and has_landed()
  end
  local was_shown = offer.view == "edit"
  render() -- Keys that came just before this one may have scrolled.
  if not offer then
    return false
  elseif was_shown and offer.view == "edit" then
    apply()
  else
    jump()
  end
  return true
end

function M.dismiss()
  local was_visible = M.is_visible()
  if was_visible then
    server.notify("infill/dismissedEdit", { item = offer.edit })
  end
  request:cancel()
  offer = nil
  render()
  return was_visible
end

return M
