-- Connects Neovim's events to the rest of the plugin.
local completion = require("infill.completion")
local ghost = require("infill.ghost")
local keys = require("infill.keys")
local server = require("infill.server")
local warmup = require("infill.warmup")

local M = {}

local function sync_current_buffer()
  server.sync(vim.api.nvim_get_current_buf())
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

  on({ "TextChangedI", "TextChangedP", "CursorMovedI" }, completion.update)
  -- Not InsertLeave, which CTRL-C skips. Scheduled, because the cursor moves after the event.
  on({ "ModeChanged", "CompleteChanged" }, vim.schedule_wrap(completion.update))
  on({ "BufLeave", "WinLeave" }, completion.clear)
  on({ "BufEnter", "CursorMoved", "CursorMovedI" }, warmup.cursor_moved)
  on("ColorScheme", ghost.define_highlights)

  server.on_ready = function()
    completion.retry()
    warmup.cursor_moved()
  end
  ghost.define_highlights()
  keys.map_suggest(completion.suggest)

  -- A second setup() may bring other settings.
  completion.clear()
  server.stop()
  sync_soon()
end

return M
