-- Evaluates declared rules. Everything that they need of one snapshot's rows is read in one scan.
local native = require "assay.native"
local Rule = require "assay.rule"
local words = require "assay.words"

local evaluation = {}

local MANY_ROWS = 100000

---@type table<integer, assay.LoadedTable>
local open_tables = setmetatable({}, { __mode = "v" })

---Returns a snapshot's loaded table, which is shared for as long as something holds it.
---@param of assay.Profile
---@return assay.LoadedTable
function evaluation.open_table(of)
  local opened = open_tables[of.snapshot_id] or native.open_table(of.snapshot_id)
  open_tables[of.snapshot_id] = opened
  return opened
end

---Where the rule was declared, like "rules.lua:12".
---@param rule assay.Rule
---@return string
function evaluation.position(rule)
  return rule.line and ("%s:%d"):format(rule.script.path, rule.line) or rule.script.path
end

---Does some work for a rule that has no error yet. An error of the work becomes the rule's.
---@param rule assay.Rule
---@param work function
local function attempt(rule, work)
  rule.error = rule.error or native.try(evaluation.position(rule), work)
end

---What is to be read of one snapshot.
---@class assay.Scan
---@field table assay.LoadedTable
---@field columns integer[]
---@field conditions assay.Condition[]
---@field by_text table<string, {condition: assay.Condition, positions: integer[]}>
---@field error string?

---@param scan assay.Scan
---@param text string
---@return {condition: assay.Condition, positions: integer[]}
local function add_condition(scan, text)
  if not scan.by_text[text] then
    local condition, positions = scan.table:condition(text)
    scan.conditions[#scan.conditions + 1] = condition
    scan.by_text[text] = { condition = condition, positions = positions }
  end
  return scan.by_text[text]
end

---@param scans table<integer, assay.Scan>
---@param rule assay.Rule
---@param need assay.Need
local function plan_scan(scans, rule, need)
  local id = need.profile.snapshot_id
  if not need.profile.rows_table then
    words.fail(
      "needs the rows of %s@%d, which were pruned or never kept.",
      need.profile.dataset,
      need.profile.version
    )
  end
  scans[id] = scans[id]
    or { table = evaluation.open_table(need.profile), columns = {}, conditions = {}, by_text = {} }
  local scan = scans[id]
  if need.where then
    add_condition(scan, Rule.text(need.where, "where")).condition:warn_of_invalid()
  end
  if need.condition then
    -- A row fails if the condition reads an invalid value in it, whatever SQL makes of that.
    need.read = {}
    for i, position in ipairs(add_condition(scan, need.condition).positions) do
      local column = need.profile.columns[position]
      need.read[#need.read + 1], rule.column_names[i] =
        column.misfit_count > 0 and column or nil, column.name
    end
  end
  local positions = Rule.positions(need.columns, need.by, need.read)
  table.move(positions, 1, #positions, #scan.columns + 1, scan.columns)
end

---@param scan assay.Scan
---@param need assay.Need
local function provide_rows(scan, need)
  if scan.error then
    words.fail("%s", scan.error:match "^rows: (.*)" or scan.error)
  end
  need.table = scan.table
  need.scope = need.where and scan.by_text[need.where].condition:rows(true) or scan.table:all()
  need.unmet_rows = need.condition and scan.by_text[need.condition].condition:rows(false)
end

---Whether the verdict from the profile is final. Rows would only show which ones fail, so they are
---skipped if they are not wanted or not there.
---@param rule assay.Rule
---@param reads_rows boolean
---@return boolean
local function is_settled(rule, reads_rows)
  for _, need in ipairs(rule.needs) do
    reads_rows = reads_rows and need.profile.rows_table ~= nil
  end
  return rule.verdict ~= nil and (#rule.needs == 0 or not reads_rows)
end

---Gives each rule a verdict or an error. Without `reads_rows`, a rule that cannot be decided from
---the profile gets neither.
---@param rules assay.Rule[]
---@param reads_rows boolean
function evaluation.run(rules, reads_rows)
  local open, scans = {}, {}
  for _, rule in ipairs(rules) do
    if rule.prepare then
      attempt(rule, rule.prepare)
    end
    if not is_settled(rule, reads_rows) and (reads_rows or #rule.needs == 0) then
      open[#open + 1] = rule
      attempt(rule, function()
        for _, need in ipairs(rule.needs) do
          plan_scan(scans, rule, need)
        end
      end)
    end
  end
  for _, scan in pairs(scans) do
    scan.error = native.try("rows", scan.table.load, scan.table, scan.columns, scan.conditions)
  end
  for _, rule in ipairs(open) do
    attempt(rule, function()
      for _, need in ipairs(rule.needs) do
        provide_rows(scans[need.profile.snapshot_id], need)
      end
      rule.verdict = rule.judge()
    end)
    for _, need in ipairs(rule.needs) do
      need.table, need.scope, need.unmet_rows = nil, nil, nil
    end
    rule.judge = nil
    -- Lua does not know how much memory groups of rows take, so it must be told to collect them.
    if #rule.needs > 0 and rule.profile.row_count > MANY_ROWS then
      collectgarbage()
    end
  end
end

---@param rule assay.Rule
function evaluation.measure(rule)
  attempt(rule, function()
    rule.value = rule.measure()
    if rule.value ~= nil and type(rule.value) ~= "number" and type(rule.value) ~= "string" then
      words.fail("a metric must be a number, text or nil, and this is a %s.", type(rule.value))
    end
  end)
end

return evaluation
