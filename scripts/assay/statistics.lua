-- Finds the value of a statistic or metric by its name, for rules. It comes from the stored
-- profile. With `where` or `by`, it is computed from the rows of each group.
local counting = require "assay.counting"
local native = require "assay.native"
local profile = require "assay.profile"
local Rule = require "assay.rule"
local words = require "assay.words"

local statistics = {}

local TABLE_NAMES = { "row_count", "column_count", "duplicate_rows", "rejected_count" }
-- The commonest names come first, because the advice for an unknown name lists only the first few.
-- A name that ends in _share stands for the count of the same name, divided by the rows.
local COLUMN_NAMES = {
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
}

-- What is known of each name that rules accept for a column, and for a table.
local column_traits = {
  row_count = { needs_all_rows = true },
  distinct_share = { needs_all_rows = true },
}
local table_traits = {
  row_count = { needs_all_rows = true },
  column_count = {},
  duplicate_rows = { needs_all_rows = true },
  rejected_count = {},
}

for _, name in ipairs(COLUMN_NAMES) do
  column_traits[name] = column_traits[name] or {}
end
for _, statistic in ipairs(profile.STATISTICS) do
  if statistic.is_in_rules then
    if not column_traits[statistic.short_name] then
      COLUMN_NAMES[#COLUMN_NAMES + 1] = statistic.short_name
    end
    column_traits[statistic.short_name] = statistic
  end
end
COLUMN_NAMES[#COLUMN_NAMES + 1] = "row_count"

---A metric whose name ends in _share counts as a fraction too.
---@param name string
---@return boolean
function statistics.is_fraction(name)
  return name:find "_share$" ~= nil or (column_traits[name] or {}).kind == "fraction"
end

---Whether a sample cannot tell the statistic.
---@param name string
---@return boolean
function statistics.needs_all_rows(name)
  return (column_traits[name] or table_traits[name] or {}).needs_all_rows or false
end

---@param name string
---@param column assay.Column?
---@return boolean
function statistics.is_built_in(name, column)
  return (column and column_traits or table_traits)[name] ~= nil
end

---Returns the type in which the statistic is compared.
---@param name string
---@param column assay.Column?
---@return string
function statistics.type_of(name, column)
  local kind = column and column_traits[name] and column_traits[name].kind
  local own = (kind == "value" or kind == "percentile") and column.type or "empty"
  return (own == "empty" or own == "integer") and "decimal" or own
end

---Fails unless the name is that of a built-in statistic, or of a metric of this snapshot.
---@param snapshot assay.Profile
---@param name string
---@param column assay.Column?
function statistics.check_name(snapshot, name, column)
  if statistics.is_built_in(name, column) then
    return
  end
  local known = profile.pluck(
    native.run(
      "SELECT name FROM assay_metric WHERE snapshot_id = ? AND position = ?",
      snapshot.snapshot_id,
      column and column.position or 0
    ),
    "name"
  )
  for _, metric in ipairs(known) do
    if metric == name then
      return
    end
  end
  local built_in = column and COLUMN_NAMES or TABLE_NAMES
  words.fail_unknown(
    (column and "a column" or "a table") .. " has no statistic or metric named",
    name,
    table.move(built_in, 1, #built_in, #known + 1, known)
  )
end

---Returns the value as exact text, or nil if the profile has none.
---@param snapshot assay.Profile
---@param name string
---@param column assay.Column?
---@return string?
local function read(snapshot, name, column)
  local owner = column or snapshot
  local value
  if not statistics.is_built_in(name, column) then
    local metric = native.run(
      "SELECT value FROM assay_metric WHERE snapshot_id = ? AND position = ? AND name = ?",
      snapshot.snapshot_id,
      column and column.position or 0,
      name
    )[1]
    value = metric and metric.value
  elseif name:find "_share$" then
    local count = snapshot.row_count and owner[name:gsub("share$", "count")]
    value = count and (snapshot.row_count > 0 and count / snapshot.row_count or 0)
  else
    value = owner[name .. "_value"] or owner[name]
  end
  return value and (type(value) == "number" and native.decimal(value) or native.to_text(value))
end

---Returns the groups of the rows, and the label of each group that has rows. Without `by` there is
---always one. A label is the group's values of the `by` columns, joined into one string. They are
---normalised as their columns compare, so that two snapshots share their labels.
---@param need assay.Need
---@return assay.Groups
---@return table<integer, string>
function statistics.groups(need)
  local positions = Rule.positions(need.by)
  local groups = need.table:groups(positions)
  local labels = #positions == 0 and { "" } or need.table:labels(positions, groups, need.scope)
  for group, label in pairs(#positions > 0 and labels or {}) do
    local place = 0
    labels[group] = (label .. Rule.LABEL_SEPARATOR)
      :gsub("(.-)" .. Rule.LABEL_SEPARATOR, function(value)
        place = place + 1
        local equality = need.by[place] and need.by[place].equality or ""
        value = equality:find "padding" and value:gsub(" +$", "") or value
        return (equality:find "case" and native.fold(value) or value) .. Rule.LABEL_SEPARATOR
      end)
      :sub(1, -2)
  end
  return groups, labels
end

---Profiles each group into the scratch workbench. Returns the id of each profile, by label.
---@param need assay.Need
---@return table<string, integer>
function statistics.profile_groups(need)
  local groups, labels = statistics.groups(need)
  local ids = {}
  local positions = Rule.positions(need.columns)
  for group, id in pairs(need.table:profile_groups(positions, groups, need.scope)) do
    ids[labels[group]] = id
  end
  return ids
end

---Returns the statistic of each group, by label. Counts and sums need no profile of the group.
---@param need assay.Need
---@param name string
---@param column assay.Column?
---@return table<string, string|false>
local function measure_groups(need, name, column)
  local values = {}
  if name == "row_count" or (name == "sum" and column and column.sum_value) then
    local groups, labels = statistics.groups(need)
    local found = column and name == "sum" and need.table:sums(column.position, groups, need.scope)
      or groups:counts(need.scope)
    for group, label in pairs(labels) do
      values[label] = tostring(found[group] or 0)
    end
    return values
  end
  for label, id in pairs(statistics.profile_groups(need)) do
    local group = profile.load(id, native.run_on_scratch)
    values[label] = read(group, name, column and group.columns[1]) or false
  end
  return values
end

---Where a statistic is taken from.
---@class assay.StatisticSource
---@field profile assay.Profile
---@field column assay.Column?
---@field where string|false
---@field by assay.Column[]

---Requests any rows that the statistic needs. Returns a function to call once they are loaded,
---which gives the statistic by each group's label.
---@param rule assay.Rule
---@param name string
---@param source assay.StatisticSource
---@return fun(): table<string, string|false>
function statistics.request(rule, name, source)
  if not source.where and #source.by == 0 then
    return function()
      return { [""] = read(source.profile, name, source.column) or false }
    end
  elseif not statistics.is_built_in(name, source.column) or name == "rejected_count" then
    words.fail("%s is about the whole snapshot, so where and by cannot apply.", name)
  end
  local columns = source.column and { source.column }
    or name == "row_count" and {}
    or source.profile.columns
  local need = rule:need {
    profile = source.profile,
    columns = columns,
    where = source.where,
    by = source.by,
  }
  return function()
    return measure_groups(need, name, source.column)
  end
end

---Returns the keys of both tables, sorted.
---@param ours table<string, any>
---@param theirs table<string, any>
---@return string[]
function statistics.sorted_keys(ours, theirs)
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
---@param judge fun(label: string): boolean, string Returns whether it passes, and a message.
---@param allows_groups? boolean `allow` counts groups that may fail.
---@return assay.Verdict
function statistics.judge_each(rule, labels, judge, allows_groups)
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

---Returns where the baseline has the rule's statistic, or nil if there is no baseline or it lacks
---the column.
---@param rule assay.Rule
---@return assay.StatisticSource?
function statistics.baseline_source(rule)
  local before = profile.baseline(rule.profile)
  local column = before and rule.columns[1] and before.columns[rule.columns[1].name]
  if before and (column or not rule.columns[1]) then
    local by = #rule.by > 0 and Rule.find_columns(before, profile.pluck(rule.by, "name")) or {}
    return { profile = before, column = column, where = rule.where or false, by = by }
  end
end

return statistics
