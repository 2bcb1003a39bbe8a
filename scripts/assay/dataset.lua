-- The dataset object that rule files call. Its methods only declare rules. The rules are evaluated
-- once all files have run.
local native = require "assay.native"
local profile = require "assay.profile"
local Rule = require "assay.rule"
local words = require "assay.words"

---One snapshot of a dataset.
---@class assay.Dataset
---@field name string
---@field profile assay.Profile
local Dataset = {}

---The private state of a dataset object, which scripts cannot reach.
---@class assay.Subject
---@field profile assay.Profile? Missing if there is no such dataset.
---@field script assay.Script
---@field rules assay.Rule[] Declared rules are added here.
---@field find? fun(reference: string): assay.Profile

---@type table<assay.Dataset, assay.Subject>
local subjects = setmetatable({}, { __mode = "k" })

local dataset = { methods = Dataset }

-- A module is compiled only when one of its methods is wanted, which keeps profiling quick.
local VOCABULARY = {
  "assay.value_rules",
  "assay.row_rules",
  "assay.statistic_rules",
  "assay.table_rules",
  "assay.drift_rules",
}

local META = {
  __metatable = false,
  __index = function(self, key)
    if key == "profile" then
      self.profile = profile.load(dataset.subject(self).profile.snapshot_id)
      return self.profile
    end
    for _, module in ipairs(VOCABULARY) do
      if not Dataset[key] then
        require(module)
      end
    end
    if not Dataset[key] then
      local known = {}
      for name in pairs(Dataset) do
        known[#known + 1] = name
      end
      table.sort(known)
      words.fail_unknown("there is no rule named", tostring(key), known)
    end
    return Dataset[key]
  end,
}

---@param name string
---@param subject assay.Subject
---@return assay.Dataset
function dataset.new(name, subject)
  local self = setmetatable({ name = name }, META)
  subjects[self] = subject
  return self
end

---@param self any
---@param may_be_missing? boolean
---@return assay.Subject
function dataset.subject(self, may_be_missing)
  local subject = subjects[self] or words.fail('call a rule with a colon, like orders:unique "id".')
  if not subject.profile and not may_be_missing then
    words.fail("there is no dataset named %s.", self.name)
  end
  return subject
end

---Adds a rule. If `define` fails, for example on a missing column, only that rule cannot run.
---@param self assay.Dataset
---@param kind string
---@param options any
---@param own_options string[]
---@param define fun(rule: assay.Rule, options: table)
function dataset.declare(self, kind, options, own_options, define)
  local subject = dataset.subject(self, true)
  if subject.script.has_ended then
    words.fail("a rule cannot be declared inside another.")
  elseif not subject.profile then
    return
  end
  local rule = Rule.new(subject.profile, subject.script, kind)
  rule.line, rule.find = select(2, native.script_position()), subject.find
  subject.rules[#subject.rules + 1] = rule
  local is_defined, message = pcall(function()
    profile.need_values(rule.profile)
    rule:read_options(options or {}, own_options)
    define(rule, options or {})
  end)
  rule.error = not is_defined and tostring(message) or nil
end

---@class assay.FlagOptions
---@field column? string
---@field severity? "error"|"warn"

---Records a failure that the script has found by itself.
---@param name string
---@param message string
---@param options? assay.FlagOptions
function Dataset:flag(name, message, options)
  dataset.declare(self, "flag", options, { "column" }, function(rule, given)
    rule.name = Rule.text(name, "the rule's name")
    rule.verdict = { passed = false, message = Rule.text(message, "the message") }
    if given.column then
      rule:about_one(given.column)
    end
  end)
end

return dataset
