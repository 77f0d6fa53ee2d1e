-- What the server last said about itself, in words.
local config = require("infill.config")
local policy = require("infill.policy")
local ui = require("infill.ui")

local M = {}

local REASONS = {
  unsure = "the model was unsure",
  nothing = "the model had nothing to add",
  excluded = "the file is excluded",
  loading = "the model was still loading",
  error = "the request failed",
}

---@type { state: string, message: string?, model: string?, waiting_for: string? }
local server = { state = "stopped" }
---@type { file: string, reason: string? }?
local outcome
--- Of the last request that reached the model: a cached answer says nothing about its speed.
---@type string?
local last_wait
--- An outcome does not name its file, and the user may have left that before it comes.
local asked_file = ""
---@type string[]
local messages = {}

--- JSON's null arrives as vim.NIL, which is truthy.
local function one_line(value)
  return type(value) == "string" and value ~= "" and (value:gsub("%c", " ")) or nil
end

function M.redraw()
  vim.cmd.redrawstatus({ bang = true })
end

--- The server's remedies name the `infill` command, which is often not on PATH.
---@param message string
function M.with_editor_commands(message)
  message =
    message:gsub("`infill models list`", "`:Infill model`"):gsub("`infill ", "`:Infill run ")
  return (message:gsub("(Choose a smaller model)%.", "%1 with `:Infill model`."))
end

---@param params { state: string, message: string?, model: string?, waitingFor: string? }
function M.set_server(params)
  local message = one_line(params.message)
  server = {
    state = one_line(params.state) or "error",
    message = message and M.with_editor_commands(message),
    model = one_line(params.model),
    waiting_for = one_line(params.waitingFor),
  }
  outcome, last_wait = nil, nil
  M.redraw()
end

function M.note_request()
  asked_file = vim.api.nvim_buf_get_name(0)
  M.redraw()
end

function M.set_outcome(params)
  outcome = { file = asked_file, reason = one_line(params.reason) }
  if (tonumber(params.evaluatedTokens) or 0) > 0 then
    last_wait = ("%.0f ms"):format(tonumber(params.waitMs) or 0)
  end
  M.redraw()
end

function M.add_message(message)
  messages[#messages + 1] = one_line(message)
end

function M.clear_messages()
  messages = {}
end

function M.state()
  return server.state
end

function M.model()
  return server.model
end

--- "download" or "install", while nothing happens until the user agrees to that.
---@return string?
function M.waiting_for()
  return server.waiting_for
end

local function pause()
  return policy.off_reason(vim.api.nvim_get_current_buf()) or (policy.is_snoozed() and "snoozed")
end

--- Why the last request in this file showed nothing.
local function silence()
  return outcome and outcome.file == vim.api.nvim_buf_get_name(0) and outcome.reason or nil
end

--- What the user must do before anything else can happen.
local function demand()
  if ui.has_question() then
    return "Esc to answer"
  end
  return server.waiting_for and "needs :Infill " .. server.waiting_for
end

---@alias infill.Activity "busy"|"showing"|nil

---@param activity infill.Activity
local function short_form(activity)
  if server.state == "downloading" then
    return vim.trim("downloading " .. ((server.message or ""):match("(%d+%%)$") or ""))
  elseif server.state == "error" then
    return "error, see :Infill"
  elseif server.state ~= "ready" then
    return pause() or server.state
  elseif activity == "busy" then
    return activity
  end
  -- Other reasons are about the place where the user was typing.
  local is_relevant = vim.fn.mode() == "i" or silence() == "excluded"
  local reason = not activity and is_relevant and silence()
  return pause() or reason or (config.options.manual and "manual" or "ready")
end

---@param activity infill.Activity
local function long_form(activity)
  local is_ready = server.state == "ready"
  local parts = { pause() or is_ready and server.model or server.state }
  if server.state == "downloading" then
    return pause() or server.message or server.state
  elseif not pause() then
    parts[#parts + 1] = config.options.manual and "manual" or nil
    parts[#parts + 1] = is_ready and last_wait or nil
    parts[#parts + 1] = is_ready and not activity and silence() or nil
  end
  parts[#parts + 1] = activity == "busy" and activity or nil
  return table.concat(parts, ", ")
end

---@param form "short"|"long"
---@param activity infill.Activity
function M.statusline(form, activity)
  local text = demand() or (form == "long" and long_form or short_form)(activity)
  return (("infill: " .. text):gsub("%%", "%%%%"))
end

--- Most of the server's messages name the state themselves.
local function describe_server()
  if server.waiting_for == "download" then
    return "waiting for your consent to download a model. Run :Infill download."
  elseif not server.message then
    return server.state
  elseif server.state ~= "error" and server.message:lower():find(server.state, 1, true) then
    return server.message
  end
  return server.state .. ". " .. server.message
end

local function describe_outcome()
  if not outcome then
    return "none yet"
  end
  local result = REASONS[outcome.reason] or outcome.reason or "a suggestion"
  return ("%s (%s)"):format(result, vim.fs.basename(outcome.file))
end

--- Lines about the server, its state first.
---@return string[]
function M.server_details()
  local lines = {
    "Server: " .. describe_server(),
    "Model: " .. (server.model or "none"),
    "Last wait: " .. (last_wait or "none yet"),
    "Last request: " .. describe_outcome(),
  }
  for _, message in ipairs(messages) do
    table.insert(lines, "Message: " .. message)
  end
  return lines
end

---@return string[]
function M.details()
  local mode = pause() or (config.options.manual and "manual" or "automatic")
  return vim.list_extend({ "Suggestions: " .. mode }, M.server_details())
end

return M
