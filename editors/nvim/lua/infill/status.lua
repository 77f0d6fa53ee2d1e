-- What the server last said about itself, in words.
local config = require("infill.config")
local policy = require("infill.policy")

local M = {}

local REASONS = {
  unsure = "the model was unsure",
  nothing = "the model had nothing to add",
  excluded = "the file is excluded",
  loading = "the model was still loading",
  error = "the request failed",
}

---@type { state: string, message: string?, model: string? }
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

---@param params { state: string, message: string?, model: string? }
function M.set_server(params)
  server = {
    state = one_line(params.state) or "error",
    message = one_line(params.message),
    model = one_line(params.model),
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

local function pause()
  return policy.off_reason(vim.api.nvim_get_current_buf()) or (policy.is_snoozed() and "snoozed")
end

local function summary(is_waiting)
  if server.state == "downloading" then
    return server.message or server.state
  end
  local parts = { server.state == "ready" and server.model or server.state }
  if config.options.manual then
    table.insert(parts, "manual")
  end
  if server.state == "ready" then
    parts[#parts + 1] = last_wait
    if outcome and not is_waiting and outcome.file == vim.api.nvim_buf_get_name(0) then
      parts[#parts + 1] = outcome.reason
    end
  end
  return table.concat(parts, ", ")
end

---@param is_waiting boolean whether a request is pending
function M.statusline(is_waiting)
  local text = "infill: " .. (pause() or summary(is_waiting)) .. (is_waiting and ", busy" or "")
  return (text:gsub("%%", "%%%%"))
end

--- Most of the server's messages name the state themselves.
local function describe_server()
  if not server.message then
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
