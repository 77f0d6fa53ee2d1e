-- Messages and questions for the user, none of which may take a key meant for the buffer.
local M = {}

local PREFIX = "infill: "

---@type string[], string[]
local held_notices, held_errors = {}, {}
---@type fun()?
local held_question

--- Always later: raised inside an autocommand, an error would abort the command that triggered it.
local function in_normal_mode(action)
  vim.schedule(function()
    if vim.fn.mode(true) == "n" then
      return action()
    end
    vim.api.nvim_create_autocmd("ModeChanged", {
      pattern = "*:n",
      once = true,
      callback = function()
        in_normal_mode(action)
      end,
    })
  end)
end

--- A message wider than v:echospace stops at a "Press ENTER" prompt.
local function show_on_one_line(message, ellipsis)
  local line = PREFIX .. message:gsub("%c", " ")
  if vim.fn.strdisplaywidth(line) > vim.v.echospace then
    local room = math.max(0, vim.v.echospace - vim.fn.strdisplaywidth(ellipsis))
    line = vim.fn.strcharpart(line, 0, room)
    while vim.fn.strdisplaywidth(line) > room do
      line = vim.fn.slice(line, 0, -1)
    end
    line = line .. ellipsis
  end
  vim.notify(line, vim.log.levels.INFO)
end

--- Errors come last, so that no notice replaces one.
local function show_held()
  local notices, errors = held_notices, held_errors
  held_notices, held_errors = {}, {}
  for _, notice in ipairs(notices) do
    vim.cmd.redraw() -- A message below an earlier one would raise the prompt too.
    show_on_one_line(notice, "… See :Infill")
  end
  for _, message in ipairs(errors) do
    vim.notify(PREFIX .. message, vim.log.levels.ERROR)
  end
end

--- The answer to something that the user did, shown at once.
function M.info(message)
  show_on_one_line(message, "…")
end

--- News from the server, whose whole text is in :Infill.
function M.notice(message)
  table.insert(held_notices, message)
  in_normal_mode(show_held)
end

function M.error(message)
  table.insert(held_errors, message)
  in_normal_mode(show_held)
end

--- A question that is still waiting for Normal mode is replaced by this one.
---@param question string
---@param choices string[]
---@param on_answer fun(index: integer?)
function M.ask(question, choices, on_answer)
  local function ask()
    vim.ui.select(choices, { prompt = question }, function(_, index)
      vim.cmd.redraw() -- Else the next message stops at a "Press ENTER" prompt under the list.
      on_answer(index)
    end)
  end
  held_question = ask
  vim.cmd.redrawstatus({ bang = true })
  in_normal_mode(function()
    if held_question == ask then
      held_question = nil
      ask()
    end
  end)
end

function M.has_question()
  return held_question ~= nil
end

function M.withdraw_question()
  held_question = nil
end

return M
