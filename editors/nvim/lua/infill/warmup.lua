-- Tells the server where the cursor rests, so that the prompt is ready before the first keystroke.
local completion = require("infill.completion")
local policy = require("infill.policy")
local server = require("infill.server")

local M = {}

local REST_MS = 300

local timer = assert(vim.uv.new_timer())

local function report_cursor()
  local client = server.client()
  local is_busy = completion.is_waiting() or completion.is_visible()
  if client and not is_busy and not policy.is_snoozed() and not policy.in_macro() then
    client:notify("infill/cursor", vim.lsp.util.make_position_params(0, client.offset_encoding))
  end
end

function M.cursor_moved()
  timer:start(REST_MS, 0, vim.schedule_wrap(report_cursor))
end

return M
