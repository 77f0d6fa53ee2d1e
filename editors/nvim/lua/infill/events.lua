-- Connects Neovim's events to the rest of the plugin.
local completion = require("infill.completion")
local highlights = require("infill.highlights")
local keys = require("infill.keys")
local menu = require("infill.menu")
local next_edit = require("infill.next_edit")
local server = require("infill.server")
local warmup = require("infill.warmup")

local M = {}

local menu_state = "closed"

local function sync_current_buffer()
  server.sync(vim.api.nvim_get_current_buf())
end

function M.update()
  completion.update()
  next_edit.update()
end

function M.clear()
  completion.clear()
  next_edit.clear()
end

function M.suggest()
  next_edit.clear()
  completion.suggest()
end

--- The menus of plugins, and the server's replies, come with no event of their own.
local function on_idle()
  local previous = menu_state
  menu_state = menu.state()
  if menu_state ~= previous then
    M.update()
  end
  next_edit.ask_if_due()
end

function M.start()
  local group = vim.api.nvim_create_augroup("infill", {})
  local function on(events, callback)
    vim.api.nvim_create_autocmd(events, {
      group = group,
      callback = function(event)
        callback(event.buf) -- Not returned: a true result would delete the autocommand.
      end,
    })
  end

  -- Scheduled, because plugins set 'buftype' and 'filetype' just after they enter a buffer.
  local sync_soon = vim.schedule_wrap(sync_current_buffer)
  on({ "BufEnter", "BufReadPost", "BufFilePost", "BufWritePost", "InsertEnter" }, sync_soon)
  on("FileType", function(buffer)
    server.detach(buffer) -- The server learns the language only when a document opens.
    sync_soon()
  end)

  on({ "TextChanged", "TextChangedI", "TextChangedP" }, next_edit.text_changed)
  on({ "TextChanged", "TextChangedI", "TextChangedP", "CursorMoved", "CursorMovedI" }, M.update)
  -- Not InsertLeave, which CTRL-C skips. Scheduled, because the cursor moves after the event.
  on({ "ModeChanged", "CompleteChanged", "WinScrolled" }, vim.schedule_wrap(M.update))
  on("SafeState", on_idle)
  on("InsertEnter", next_edit.clear)
  on({ "BufLeave", "WinLeave" }, M.clear)
  on({ "BufEnter", "WinEnter", "FocusGained", "CursorMoved", "WinScrolled" }, warmup.view_changed)
  on("CursorMovedI", warmup.moved_in_insert_mode)
  on("ColorScheme", highlights.define)

  server.on_ready = function()
    completion.refresh()
    completion.update()
    warmup.view_changed()
  end
  server.on_refresh = function(uri)
    if uri == vim.uri_from_bufnr(0) then
      completion.refresh()
    end
  end
  completion.must_yield = next_edit.is_active
  highlights.define()
  keys.map_suggest(M.suggest)

  -- A second setup() may bring other settings.
  M.clear()
  server.stop()
  sync_soon()
end

return M
