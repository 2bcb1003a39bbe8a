-- The built-in rules, for one load.
local declaring = require "assay.declaring"
local evaluation = require "assay.evaluation"
local native = require "assay.native"

local built_in = {}

---Judges the rules, and stores nothing.
---@param loaded assay.Profile
---@param reads_rows boolean
---@return assay.Rule[]
function built_in.run(loaded, reads_rows)
  local loads = {
    all = function()
      return { loaded }
    end,
  }
  local rules = {}
  for _, path in ipairs(native.built_in_paths "rules/") do
    local declared = declaring.run({ path = path, is_built_in = true }, loads)
    assert(not declared.problems[1], declared.problems[1])
    table.move(declared.rules, 1, #declared.rules, #rules + 1, rules)
  end
  evaluation.run(rules, reads_rows)
  for _, rule in ipairs(rules) do
    if rule.error then
      -- The place is in none of the user's scripts.
      error(rule.error:match "^rules/[%w_]+%.lua:%d+: (.*)" or rule.error, 0)
    end
  end
  return rules
end

return built_in
