-- A named figure of a load: from its profile, or for each group of some of its rows.
local counting = require "assay.counting"
local native = require "assay.native"
local profile = require "assay.profile"
local Rule = require "assay.rule"
local words = require "assay.words"

local figures = {}

local OF_TABLE = { "row_count", "column_count", "duplicate_rows", "rejected_count" }
local OF_COLUMN = {
  "min",
  "max",
  "sum",
  "mean",
  "median",
  "stddev",
  "null_count",
  "null_share",
  "distinct_count",
  "distinct_share",
  "misfit_count",
  "misfit_share",
  "once_count",
  "empty_count",
  "blank_count",
  "padded_count",
  "garbled_count",
  "capitals_count",
  "lowercase_count",
  "zero_count",
  "negative_count",
  "infinite_count",
  "outlier_count",
  "key_strength",
  "stddev_sample",
  "skewness",
  "kurtosis",
  "p1",
  "p5",
  "q1",
  "q3",
  "p95",
  "p99",
  "precision",
  "scale",
  "min_length",
  "max_length",
  "mean_length",
  "row_count",
}
local IS_A_VALUE = {
  min = true,
  max = true,
  median = true,
  p1 = true,
  p5 = true,
  q1 = true,
  q3 = true,
  p95 = true,
  p99 = true,
}

---@param name string
---@return boolean
function figures.is_share(name)
  return name:find "_share$" ~= nil or name == "key_strength"
end

---@param name string
---@param column assay.Column?
---@return boolean
function figures.is_built_in(name, column)
  return (" " .. table.concat(column and OF_COLUMN or OF_TABLE, " ") .. " "):find(
    " " .. name .. " ",
    1,
    true
  ) ~= nil
end

---The type in which the figure is compared.
---@param name string
---@param column assay.Column?
---@return string
function figures.type_of(name, column)
  local own = column and IS_A_VALUE[name] and column.type or "empty"
  return (own == "empty" or own == "integer") and "decimal" or own
end

---Fails unless it is built in, or a metric of this load.
---@param of assay.Profile
---@param name string
---@param column assay.Column?
function figures.check_name(of, name, column)
  if figures.is_built_in(name, column) then
    return
  end
  local known = profile.pluck(
    native.run(
      "SELECT name FROM assay_metric WHERE snapshot_id = ? AND position = ?",
      of.snapshot_id,
      column and column.position or 0
    ),
    "name"
  )
  for _, metric in ipairs(known) do
    if metric == name then
      return
    end
  end
  local built_in = column and OF_COLUMN or OF_TABLE
  words.fail_unknown(
    (column and "a column" or "a table") .. " has no figure or metric named",
    name,
    table.move(built_in, 1, #built_in, #known + 1, known)
  )
end

---As exact text.
---@param of assay.Profile
---@param name string
---@param column assay.Column?
---@return string?
local function read(of, name, column)
  local owner = column or of
  local value
  if not figures.is_built_in(name, column) then
    local metric = native.run(
      "SELECT value FROM assay_metric WHERE snapshot_id = ? AND position = ? AND name = ?",
      of.snapshot_id,
      column and column.position or 0,
      name
    )[1]
    value = metric and metric.value
  elseif name:find "_share$" then
    local count = of.row_count and owner[name:gsub("share$", "count")]
    value = count and (of.row_count > 0 and count / of.row_count or 0)
  else
    value = owner[name .. "_value"] or owner[name]
  end
  return value and (type(value) == "number" and native.decimal(value) or native.to_text(value))
end

---The groups of a need, and the label of each that has rows. Without `by` there is always one.
---@param need assay.Need
---@return assay.Groups
---@return table<integer, string>
function figures.groups(need)
  local positions = Rule.positions(need.by)
  local groups = need.table:groups(positions)
  local labels = #positions == 0 and { "" } or need.table:labels(positions, groups, need.scope)
  for group, label in pairs(#positions > 0 and labels or {}) do
    local place = 0
    labels[group] = (label .. "\31")
      :gsub("(.-)\31", function(value)
        place = place + 1
        local equality = need.by[place] and need.by[place].equality or ""
        value = equality:find "padding" and value:gsub(" +$", "") or value
        return (equality:find "case" and native.fold(value) or value) .. "\31"
      end)
      :sub(1, -2)
  end
  return groups, labels
end

---By label, the id of each group's profile among the parts.
---@param need assay.Need
---@return table<string, integer>
function figures.parts(need)
  local groups, labels = figures.groups(need)
  local ids = {}
  local positions = Rule.positions(need.columns)
  for group, id in pairs(need.table:profile_groups(positions, groups, need.scope)) do
    ids[labels[group]] = id
  end
  return ids
end

---@param need assay.Need
---@param name string
---@param column assay.Column?
---@return table<string, string|false>
local function measure_groups(need, name, column)
  local values = {}
  if name == "row_count" or (name == "sum" and column and column.sum_value) then
    local groups, labels = figures.groups(need)
    local found = column and name == "sum" and need.table:sums(column.position, groups, need.scope)
      or groups:counts(need.scope)
    for group, label in pairs(labels) do
      values[label] = tostring(found[group] or 0)
    end
    return values
  end
  for label, id in pairs(figures.parts(need)) do
    local part = profile.load(id, native.run_on_scratch)
    values[label] = read(part, name, column and part.columns[1]) or false
  end
  return values
end

---Where a figure is taken from.
---@class assay.Side
---@field profile assay.Profile
---@field column assay.Column?
---@field where string|false
---@field by assay.Column[]

---Asks for any rows that the figure takes. Returns what then gives it, by each group's label.
---@param rule assay.Rule
---@param name string
---@param side assay.Side
---@return fun(): table<string, string|false>
function figures.request(rule, name, side)
  if not side.where and #side.by == 0 then
    return function()
      return { [""] = read(side.profile, name, side.column) or false }
    end
  elseif not figures.is_built_in(name, side.column) or name == "rejected_count" then
    words.fail("%s is of the whole load, so where and by cannot apply.", name)
  end
  local columns = side.column and { side.column }
    or name == "row_count" and {}
    or side.profile.columns
  local need =
    rule:need { profile = side.profile, columns = columns, where = side.where, by = side.by }
  return function()
    return measure_groups(need, name, side.column)
  end
end

---The labels of two sides together, in order.
---@param ours table<string, any>
---@param theirs table<string, any>
---@return string[]
function figures.labels(ours, theirs)
  local labels = {}
  for label in pairs(ours) do
    labels[#labels + 1] = label
  end
  for label in pairs(theirs) do
    labels[#labels + 1] = ours[label] == nil and label or nil
  end
  table.sort(labels)
  return labels
end

---Judges each group. Without `by` there is one.
---@param rule assay.Rule
---@param labels string[]
---@param judge fun(label: string): boolean, string Whether it passes, and what it is like.
---@param allows_groups? boolean `allow` counts groups that may fail.
---@return assay.Verdict
function figures.judge_each(rule, labels, judge, allows_groups)
  if #rule.by == 0 then
    local passed, message = judge ""
    return { passed = passed, message = message }
  end
  local failures = {}
  for _, label in ipairs(labels) do
    local passed, message = judge(label)
    failures[#failures + 1] = not passed and ("%s (%s)"):format(Rule.show_group(label), message)
      or nil
  end
  return {
    passed = #failures == 0
      or (allows_groups or false) and counting.is_allowed(rule, #failures, #labels),
    message = #failures > 0 and "fails in " .. rule:show_groups(failures)
      or "holds in " .. words.counted(#labels, "group"),
  }
end

---The baseline's side of a figure, if it has the columns.
---@param rule assay.Rule
---@return assay.Side?
function figures.side_before(rule)
  local before = profile.baseline(rule.profile)
  local column = before and rule.columns[1] and before.columns[rule.columns[1].name]
  if before and (column or not rule.columns[1]) then
    local by = #rule.by > 0 and Rule.find_columns(before, profile.pluck(rule.by, "name")) or {}
    return { profile = before, column = column, where = rule.where or false, by = by }
  end
end

return figures
