-- Messages and questions for the user.
local M = {}

function M.info(message)
  vim.notify("infill: " .. message, vim.log.levels.INFO)
end

function M.error(message)
  -- Raised inside an autocommand, an error would abort the command that triggered it.
  vim.schedule(function()
    vim.notify("infill: " .. message, vim.log.levels.ERROR)
  end)
end

--- Ask once the user is in Normal mode, so that code being typed is never taken as the answer.
---@param question string
---@param choices string[]
---@param on_answer fun(index: integer?)
function M.ask(question, choices, on_answer)
  vim.schedule(function()
    if vim.fn.mode(true) == "n" then
      vim.ui.select(choices, { prompt = question }, function(_, index)
        vim.cmd.redraw() -- Else the next message stops at a "Press ENTER" prompt under the list.
        on_answer(index)
      end)
      return
    end
    vim.api.nvim_create_autocmd("ModeChanged", {
      pattern = "*:n",
      once = true,
      callback = function()
        M.ask(question, choices, on_answer)
      end,
    })
  end)
end

return M
