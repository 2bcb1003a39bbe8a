-- Runs a rule script, and gathers the rules that it declares.
local dataset = require "assay.dataset"
local environment = require "assay.environment"
local native = require "assay.native"

local declaring = {}

---The snapshots that a check can see.
---@class assay.Snapshots
---@field find fun(reference: string): assay.Profile Fails if there is none.
---@field all fun(): assay.Profile[] The snapshots that are being checked.

---@class assay.Declared
---@field rules assay.Rule[]
---@field problems string[] An error for each missing dataset, and any error of the script itself.
---@field has_failed boolean The script raised an error before its end.

---@param script assay.Script
---@param snapshots assay.Snapshots
---@return assay.Declared
function declaring.run(script, snapshots)
  local declared = { rules = {}, problems = {} }

  ---@param name string
  ---@param found assay.Profile?
  ---@return assay.Dataset
  local function wrap(name, found)
    return dataset.new(
      name,
      { profile = found, script = script, rules = declared.rules, find = snapshots.find }
    )
  end

  ---@class assay.RuleApi: assay.Api
  local api = {}

  ---The snapshot of this dataset that is being checked, or else its latest.
  ---@param name string Or a reference like "orders@-1".
  ---@return assay.Dataset
  function api.dataset(name)
    local is_found, found =
      pcall(snapshots.find, require("assay.rule").text(name, "the dataset's name"))
    if is_found then
      return wrap(found.dataset, found)
    end
    local file, line = native.script_position()
    table.insert(declared.problems, ("%s:%d: %s"):format(file or script.path, line or 0, found))
    return wrap(name, nil)
  end

  ---The snapshots that the command names. If it names none, the latest of every dataset.
  ---@return assay.Dataset[]
  function api.datasets()
    local list = {}
    for i, found in ipairs(snapshots.all()) do
      list[i] = wrap(found.dataset, found)
    end
    return list
  end

  local message = native.try(script.path, environment.run, script, api, native.notice)
  script.has_ended = true
  declared.has_failed = message ~= nil
  declared.problems[#declared.problems + 1] = message
  return declared
end

return declaring
