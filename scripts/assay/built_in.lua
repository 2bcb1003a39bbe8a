-- Runs the built-in rules in scripts/rules on one snapshot.
local declaring = require "assay.declaring"
local evaluation = require "assay.evaluation"
local native = require "assay.native"

local built_in = {}

---Gives each rule its verdict, and stores nothing.
---@param snapshot assay.Profile
---@param reads_rows boolean
---@return assay.Rule[]
function built_in.run(snapshot, reads_rows)
  local snapshots = {
    all = function()
      return { snapshot }
    end,
  }
  local rules = {}
  for _, path in ipairs(native.built_in_paths "rules/") do
    local declared = declaring.run({ path = path, is_built_in = true }, snapshots)
    assert(not declared.problems[1], declared.problems[1])
    table.move(declared.rules, 1, #declared.rules, #rules + 1, rules)
  end
  evaluation.run(rules, reads_rows)
  for _, rule in ipairs(rules) do
    if rule.error then
      -- The position is left out, since it is not in any of the user's scripts.
      error(rule.error:match "^rules/[%w_]+%.lua:%d+: (.*)" or rule.error, 0)
    end
  end
  return rules
end

return built_in
