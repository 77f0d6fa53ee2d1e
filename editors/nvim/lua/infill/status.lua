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
---@type { wait_ms: number, reason: string? }?
local outcome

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
  outcome = nil
  M.redraw()
end

function M.set_outcome(params)
  outcome = { wait_ms = tonumber(params.waitMs) or 0, reason = one_line(params.reason) }
  M.redraw()
end

function M.state()
  return server.state
end

local function pause()
  return policy.off_reason(vim.api.nvim_get_current_buf()) or (policy.is_snoozed() and "snoozed")
end

local function summary()
  if server.state == "downloading" then
    return server.message or server.state
  end
  local parts = { server.state == "ready" and server.model or server.state }
  if config.options.manual then
    table.insert(parts, "manual")
  end
  if outcome and server.state == "ready" then
    table.insert(parts, ("%.0f ms"):format(outcome.wait_ms))
    parts[#parts + 1] = outcome.reason
  end
  return table.concat(parts, ", ")
end

function M.statusline()
  return (("infill: " .. (pause() or summary())):gsub("%%", "%%%%"))
end

---@return string[]
function M.details()
  local last = "none yet"
  if outcome then
    local result = REASONS[outcome.reason] or outcome.reason or "a suggestion"
    last = ("%.0f ms, %s"):format(outcome.wait_ms, result)
  end
  return {
    "Server: " .. server.state .. (server.message and " (" .. server.message .. ")" or ""),
    "Model: " .. (server.model or "none"),
    "Suggestions: " .. (pause() or (config.options.manual and "manual" or "automatic")),
    "Last request: " .. last,
  }
end

return M
