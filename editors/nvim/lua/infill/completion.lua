-- Asks for suggestions, and keeps the one on the screen in step with the buffer.
-- vim.lsp.inline_completion is not used: it waits 200 ms, cannot ask by hand, lets a slow reply
-- replace a newer one, and doubles what was typed before an accept.
local ghost = require("infill.ghost")
local keys = require("infill.keys")
local policy = require("infill.policy")
local server = require("infill.server")
local status = require("infill.status")
local suggestion = require("infill.suggestion")
local ui = require("infill.ui")

local M = {}

local TRIGGER = vim.lsp.protocol.InlineCompletionTriggerKind

---@type infill.Suggestion[]
local alternatives = {}
local selected = 1
---@type infill.Suggestion?
local dismissed
--- The last request, while the cursor is still at its place. `id` is set until the reply comes.
---@type { place: infill.Place, kind: integer, client: vim.lsp.Client, id: integer? }?
local asked

local ACTIONS = {
  accept = function()
    return M.accept()
  end,
  accept_word = function()
    return M.accept("word")
  end,
  accept_line = function()
    return M.accept("line")
  end,
  dismiss = function()
    return M.dismiss()
  end,
  next = function()
    return M.cycle(1)
  end,
  previous = function()
    return M.cycle(-1)
  end,
}

---@return infill.Edit?
local function current_edit()
  local current = alternatives[selected]
  return current and policy.may_show() and suggestion.remainder(current) or nil
end

local function cancel_request()
  local cancelled = asked
  asked = nil
  if cancelled and cancelled.id then
    if cancelled.client.requests[cancelled.id] then
      cancelled.client:cancel_request(cancelled.id)
    end
    status.redraw()
  end
end

local function hide()
  alternatives, selected = {}, 1
  ghost.clear()
  keys.give_back()
end

--- Draw what is left of the selected suggestion, and forget those that no longer fit.
local function render()
  local edit, current = current_edit(), alternatives[selected]
  if not edit then
    return hide()
  end
  alternatives = vim.tbl_filter(suggestion.remainder, alternatives)
  selected = vim.iter(ipairs(alternatives)):find(function(_, other)
    return other == current
  end)
  local counter = #alternatives > 1 and ("(%d/%d)"):format(selected, #alternatives) or nil
  ghost.draw(edit, suggestion.here(), counter)
  keys.borrow(ACTIONS)
end

--- Add the suggestions that fit and are new, and select the first of them.
---@return boolean any_new
local function add(suggestions)
  local count = #alternatives
  for _, new in ipairs(suggestions) do
    local is_known = vim.iter(alternatives):any(function(old)
      return old.head .. old.tail == new.head .. new.tail
    end)
    if not is_known and suggestion.remainder(new) then
      table.insert(alternatives, new)
    end
  end
  selected = #alternatives > count and count + 1 or selected
  return #alternatives > count
end

---@param kind integer
---@param on_nothing_new? fun()
local function request(kind, on_nothing_new)
  cancel_request()
  local client = server.client()
  if not client then
    return
  end
  local this = { place = suggestion.here(), kind = kind, client = client }
  local params = vim.lsp.util.make_position_params(0, client.offset_encoding)
  params.context = { triggerKind = kind }

  local function on_reply(failure, result)
    if asked ~= this then
      return
    end
    this.id = nil
    status.redraw()
    if failure then
      status.set_outcome({ reason = "error" }) -- The server sends none with an error reply.
    end
    local items = type(result) == "table" and (result.items or result) or {}
    local any_new = add(vim.tbl_map(function(item)
      return suggestion.from_item(item, this.place, client.offset_encoding)
    end, items))
    render()
    if not any_new and on_nothing_new then
      on_nothing_new()
    end
  end

  asked = this
  -- The buffer's real number: given 0, Neovim does not send its pending edits first.
  local buffer = this.place.buffer
  this.id = select(2, client:request("textDocument/inlineCompletion", params, on_reply, buffer))
  status.note_request()
end

function M.is_visible()
  return current_edit() ~= nil
end

function M.is_waiting()
  return asked ~= nil and asked.id ~= nil and not asked.client:is_stopped()
end

function M.clear()
  cancel_request()
  hide()
end

--- Bring the ghost text up to date after any change of text, cursor or mode.
function M.update()
  if not policy.may_show() then
    return M.clear()
  end
  if asked and not vim.deep_equal(asked.place, suggestion.here()) then
    cancel_request()
  end
  render()
  -- Typing through a suggestion needs no request, and typing through a dismissed one gets none.
  local is_settled = asked or #alternatives > 0 or (dismissed and suggestion.remainder(dismissed))
  if not is_settled and policy.may_ask_unprompted() then
    request(TRIGGER.Automatic)
  end
end

--- Ask again if the server could not answer here before.
function M.retry()
  if asked and asked.kind == TRIGGER.Automatic then
    cancel_request()
  end
  M.update()
end

---@param unit? "word"|"line"
function M.accept(unit)
  local whole = current_edit()
  if not whole then
    return false
  end
  local edit = unit and suggestion.first(whole, unit) or whole
  suggestion.apply(edit)
  local client = server.client()
  if client then
    client:notify("infill/accepted", {
      characters = vim.fn.strchars(edit.text),
      partial = edit.text ~= whole.text,
    })
  end
  if edit.text == whole.text then
    M.clear() -- A longer alternative might still fit, but the choice is made.
  end
  render()
  return true
end

function M.dismiss()
  if not current_edit() then
    return false
  end
  dismissed = alternatives[selected]
  M.clear()
  return true
end

--- Show the next or previous alternative. Past the last one, ask the server for another.
---@param step 1|-1
function M.cycle(step)
  if not current_edit() then
    return false
  end
  local function turn()
    if #alternatives > 0 then
      selected = (selected + step - 1) % #alternatives + 1
      render()
    end
  end
  render()
  if step < 0 or selected < #alternatives then
    turn()
  elseif asked and asked.kind == TRIGGER.Invoked then
    if not M.is_waiting() then
      request(TRIGGER.Invoked, turn)
    end
  else
    -- The first invoked request at a place gives the best guess, which may be on the screen.
    request(TRIGGER.Invoked, function()
      request(TRIGGER.Invoked, turn)
    end)
  end
  return true
end

function M.suggest()
  local off_reason = policy.off_reason(vim.api.nvim_get_current_buf())
  if off_reason then
    return ui.info(("Suggestions are %s. See :help :Infill-enable."):format(off_reason))
  elseif not server.client() then
    return ui.info("The server is not running. See :Infill status.")
  end
  if policy.may_show() and not M.cycle(1) then
    dismissed = nil
    hide()
    request(TRIGGER.Invoked)
  end
end

return M
