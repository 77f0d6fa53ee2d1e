-- Choosing a model, and remembering the choice.
local config = require("infill.config")
local server = require("infill.server")
local ui = require("infill.ui")

local M = {}

--- A typist does not wait longer, so a model is too slow when most of this many answers do.
local SLOW_MS, SAMPLE = 3000, 20

---@class infill.Model
---@field name string
---@field size integer? in bytes
---@field onDisk boolean
---@field current boolean
---@field recommended boolean

---@type number[]
local waits = {}
local has_warned = false

local function size_of(model)
  return type(model.size) == "number" and model.size or nil
end

---@param model infill.Model
local function describe(model)
  local size, facts = size_of(model), {}
  if size then
    facts[1] = size < 1e9 and ("%.0f MB"):format(size / 1e6) or ("%.1f GB"):format(size / 1e9)
  end
  table.insert(facts, model.onDisk and "on disk" or "to download")
  facts[#facts + 1] = model.current == true and "in use" or nil
  facts[#facts + 1] = model.recommended == true and "suits this machine" or nil
  return ("%s (%s)"):format(vim.fn.strtrans(model.name), table.concat(facts, ", "))
end

---@param name string? nil forgets the choice.
local function use(name)
  local is_kept = config.choose_model(name)
  waits = {}
  server.restart()
  local caveat = is_kept and "" or " until Neovim exits, since setup() names another"
  ui.info(("Using %s%s."):format(name and vim.fs.basename(name) or "the default model", caveat))
end

---@param name? string a model's name or a file; without it, the user picks from a list
function M.choose(name)
  if name then
    local path = vim.fs.abspath(vim.fs.normalize(name))
    return use(vim.uv.fs_stat(path) and path or name)
  end
  server.request("infill/models", vim.empty_dict(), function(models)
    local choices = vim.list_extend(vim.tbl_map(describe, models), { "The default" })
    ui.ask("Model:", choices, function(index)
      if index then
        use(models[index] and models[index].name)
      end
    end)
  end)
end

---@param models infill.Model[]
---@return infill.Model? largest of those that are at most half the size of the one in use
local function find_smaller(models)
  local sized = vim.tbl_filter(size_of, models)
  table.sort(sized, function(a, b)
    return a.size > b.size
  end)
  local current = vim.iter(sized):find(function(model)
    return model.current == true
  end)
  return current
    and vim.iter(sized):find(function(model)
      return model.size <= current.size / 2
    end)
end

--- Say once that the model is too slow for typing, if there is a smaller one.
---@param outcome { waitMs: number, evaluatedTokens: integer }
function M.watch_speed(outcome)
  if has_warned or (tonumber(outcome.evaluatedTokens) or 0) == 0 then
    return
  end
  table.insert(waits, tonumber(outcome.waitMs) or 0)
  if #waits < SAMPLE then
    return
  end
  table.sort(waits)
  local median = waits[SAMPLE / 2]
  waits, has_warned = {}, median > SLOW_MS
  if has_warned then
    server.request("infill/models", vim.empty_dict(), function(models)
      local smaller = find_smaller(models)
      if smaller then
        local advice = "Suggestions take %.0f s. Try :Infill model %s"
        ui.notice(advice:format(median / 1000, smaller.name))
      end
    end)
  end
end

return M
