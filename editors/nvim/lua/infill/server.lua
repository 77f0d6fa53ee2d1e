-- The language server: one for all buffers, because each would load its own copy of the model.
local config = require("infill.config")
local install = require("infill.install")
local locate = require("infill.locate")
local messages = require("infill.messages")
local policy = require("infill.policy")
local status = require("infill.status")
local ui = require("infill.ui")

local M = {}

local STOP_TIMEOUT_MS = 3000

---@type integer?
local client_id
-- A server that is missing, crashed or being installed is not tried again with every buffer.
local awaits_restart = false

--- Called when a buffer can first be served: it is attached, or the model is ready.
M.on_ready = function() end
---@type fun(uri: string)
M.on_refresh = function() end

local function running_client()
  local client = client_id and vim.lsp.get_client_by_id(client_id)
  return client and not client:is_stopped() and client or nil
end

local function on_status(_, params, context)
  if context.client_id == client_id then
    status.set_server(params)
    if params.state == "ready" then
      M.on_ready()
    end
  end
end

local function on_outcome(_, params)
  status.set_outcome(params)
end

local function on_refresh(_, params)
  M.on_refresh(params.textDocument.uri)
end

local function on_init(client)
  client_id = client.id -- `:lsp restart` makes a new client without asking us.
  -- Otherwise vim.lsp.inline_completion, enabled for another server, draws our items too.
  client.server_capabilities.inlineCompletionProvider = nil
end

--- The one server learns of each project when a first file of it is opened.
local function add_project(client, buffer)
  local root = vim.fs.root(buffer, ".git")
  local folders = client.workspace_folders or {}
  local is_known = vim.iter(folders):any(function(folder)
    return folder.name == root
  end)
  if root and not is_known then
    local added = { { uri = vim.uri_from_fname(root), name = root } }
    client.workspace_folders = vim.list_extend(folders, added)
    local event = { added = added, removed = {} }
    client:notify("workspace/didChangeWorkspaceFolders", { event = event })
  end
end

local function on_attach(client, buffer)
  add_project(client, buffer)
  M.on_ready()
end

local function on_exit(code, signal, id)
  if id ~= client_id then
    return
  end
  awaits_restart = true
  if code == 0 and signal == 0 then
    return status.set_server({ state = "stopped", message = "Run :Infill restart." })
  end
  local message = "The server stopped. See :Infill log, then run :Infill restart."
  status.set_server({ state = "error", message = message })
  ui.error(message)
end

local function start()
  status.clear_messages()
  local command, problem = locate.command()
  if command then
    client_id = vim.lsp.start({
      name = "infill",
      cmd = command,
      init_options = config.options.settings,
      handlers = {
        ["infill/status"] = on_status,
        ["infill/outcome"] = on_outcome,
        ["infill/refresh"] = on_refresh,
        ["window/showMessage"] = messages.on_message,
        ["window/showMessageRequest"] = messages.on_question,
      },
      on_init = on_init,
      on_attach = on_attach,
      on_exit = vim.schedule_wrap(on_exit),
    }, { attach = false, silent = true })
    if client_id then
      return status.set_server({ state = "starting" })
    end
    problem = command[1] .. " could not be started. Run :Infill install, or correct the cmd option."
  end
  awaits_restart = true
  if command or config.options.cmd then
    status.set_server({ state = "error", message = problem })
    ui.error(problem)
  else
    status.set_server({ state = "error", message = problem, waitingFor = "install" })
    install.offer(M.install)
  end
end

--- The client, if it serves the current buffer.
---@return vim.lsp.Client?
function M.client()
  local client = running_client()
  return client and client.initialized and vim.lsp.buf_is_attached(0, client.id) and client or nil
end

function M.notify(method, params)
  local client = running_client()
  if client then
    client:notify(method, params)
  end
end

--- A request that stems from something the user did, so a failure is told.
---@param on_result fun(result: any)
function M.request(method, params, on_result)
  local client = running_client()
  if not (client and client.initialized) then
    return ui.info("The server is not running. Open a file, or see :Infill.")
  end
  client:request(method, params, function(failure, result)
    if failure then
      return ui.info(("%s failed. Update the server with :Infill install."):format(method))
    end
    on_result(result)
  end, vim.api.nvim_get_current_buf())
end

function M.detach(buffer)
  if client_id and vim.lsp.buf_is_attached(buffer, client_id) then
    vim.lsp.buf_detach_client(buffer, client_id)
  end
end

--- Attach or detach the buffer, as the options say. The first one attached starts the server.
function M.sync(buffer)
  if policy.off_reason(buffer) then
    return M.detach(buffer)
  end
  if not client_id and not awaits_restart then
    start()
  end
  if running_client() then
    vim.lsp.buf_attach_client(buffer, client_id)
  end
end

function M.stop()
  local client = running_client()
  client_id, awaits_restart = nil, false
  ui.withdraw_question()
  if client then
    client:stop(STOP_TIMEOUT_MS)
  end
  status.set_server({ state = "stopped" })
end

function M.restart()
  M.stop()
  M.sync(vim.api.nvim_get_current_buf())
end

function M.install()
  install.run(function()
    M.stop() -- Its files are about to be replaced.
    awaits_restart = true
  end, M.restart)
end

return M
