-- The :Infill command.
local config = require("infill.config")
local events = require("infill.events")
local models = require("infill.models")
local policy = require("infill.policy")
local server = require("infill.server")
local status = require("infill.status")
local tools = require("infill.tools")
local ui = require("infill.ui")

local M = {}

local DEFAULT_SNOOZE_MINUTES = 15
local MAX_SNOOZE_MINUTES = 24 * 60

local function apply_switches()
  events.clear()
  if not config.options.enabled then
    server.stop() -- Frees the model's memory.
  end
  for _, buffer in ipairs(vim.api.nvim_list_bufs()) do
    if policy.off_reason(buffer) then
      server.detach(buffer)
    end
  end
  server.sync(vim.api.nvim_get_current_buf())
  events.update()
  status.redraw()
end

--- A filetype without runtime files is known only from a buffer or from the options.
local function is_known_filetype(filetype)
  return filetype == "*"
    or config.options.filetypes[filetype] ~= nil
    or vim.list_contains(vim.fn.getcompletion("", "filetype"), filetype)
    or vim.iter(vim.api.nvim_list_bufs()):any(function(buffer)
      return vim.bo[buffer].filetype == filetype
    end)
end

local function switch(on, filetype)
  if not filetype then
    config.options.enabled = on
    policy.snooze(0, apply_switches)
  elseif is_known_filetype(filetype) then
    config.options.filetypes[filetype] = on
  else
    return ui.error(("Unknown filetype %s. See :set filetype?"):format(filetype))
  end
  apply_switches()
  local scope = filetype and " for " .. filetype or ""
  local condition = on and not config.options.enabled and ", after :Infill enable" or ""
  ui.info(("Suggestions are %s%s%s."):format(on and "on" or "off", scope, condition))
end

local function set_manual(manual)
  config.options.manual = manual
  apply_switches()
  ui.info(manual and "Suggestions are manual." or "Suggestions are automatic.")
end

local function snooze(argument)
  local minutes = tonumber(argument or DEFAULT_SNOOZE_MINUTES)
  if not (minutes and minutes >= 0 and minutes <= MAX_SNOOZE_MINUTES) then
    local message = "Cannot snooze for %s. Give minutes from 0 to %d."
    return ui.error(message:format(argument, MAX_SNOOZE_MINUTES))
  end
  policy.snooze(minutes, apply_switches)
  apply_switches()
  ui.info(minutes > 0 and ("Snoozed for %g min."):format(minutes) or "The snooze is over.")
end

local function download()
  if status.waiting_for() ~= "download" then
    return ui.info("No download is waiting. Choose a model with :Infill model.")
  end
  server.restart() -- It asks again, with the model's size and licence.
end

---@type table<string, { run: fun(...: string), takes: "filetype"|"minutes"|"model"|"arguments"|nil }>
local SUBCOMMANDS = {
  status = {
    run = function()
      vim.api.nvim_echo({ { table.concat(status.details(), "\n") } }, true, {})
    end,
  },
  enable = {
    takes = "filetype",
    run = function(filetype)
      switch(true, filetype)
    end,
  },
  disable = {
    takes = "filetype",
    run = function(filetype)
      switch(false, filetype)
    end,
  },
  toggle = {
    takes = "filetype",
    run = function(filetype)
      if filetype then
        switch(not policy.allows_filetype(filetype), filetype)
      else
        switch(not config.options.enabled)
      end
    end,
  },
  manual = {
    run = function()
      set_manual(true)
    end,
  },
  auto = {
    run = function()
      set_manual(false)
    end,
  },
  snooze = { takes = "minutes", run = snooze },
  restart = {
    run = function()
      server.restart()
      ui.info(status.state() == "starting" and "Restarting the server." or "The server is stopped.")
    end,
  },
  install = { run = server.install },
  download = { run = download },
  model = { takes = "model", run = models.choose },
  log = { run = tools.open_log },
  trace = { run = tools.open_trace },
  run = { takes = "arguments", run = tools.run },
}

local NAMES = vim.fn.sort(vim.tbl_keys(SUBCOMMANDS))

local function run(command)
  local name = command.fargs[1] or "status"
  local subcommand = SUBCOMMANDS[name]
  if not subcommand then
    ui.error(("Unknown command %s. Use one of %s."):format(name, table.concat(NAMES, ", ")))
  elseif subcommand.takes ~= "arguments" and #command.fargs > (subcommand.takes and 2 or 1) then
    local usage = subcommand.takes and ("%s [%s]"):format(name, subcommand.takes) or name
    ui.error(("Too many arguments. Use :Infill %s."):format(usage))
  else
    subcommand.run(unpack(command.fargs, 2))
  end
end

local function complete(lead, line)
  local name = line:match("Infill%s+(%S+)%s")
  if not name then
    return vim.tbl_filter(function(candidate)
      return vim.startswith(candidate, lead)
    end, NAMES)
  end
  local takes = SUBCOMMANDS[name] and SUBCOMMANDS[name].takes
  local kind = ({ filetype = "filetype", model = "file", arguments = "file" })[takes]
  return kind and vim.fn.getcompletion(lead, kind) or {}
end

function M.create()
  vim.api.nvim_create_user_command("Infill", run, {
    nargs = "*",
    bar = true,
    complete = complete,
    desc = "Control inline suggestions",
  })
end

return M
