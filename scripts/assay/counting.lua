-- The verdicts of rules that count failing rows. Such a rule first looks for its count in the
-- profile. It reads the rows only if the profile cannot tell, or to find which rows fail.
local native = require "assay.native"
local Rule = require "assay.rule"
local words = require "assay.words"

local counting = {}

-- A profile never shortens a value of this many characters, even if each takes four bytes.
local MAX_UNSHORTENED_LENGTH = 4000

---@param rule assay.Rule
---@param failed integer
---@param checked integer
---@return boolean
function counting.is_allowed(rule, failed, checked)
  return failed == 0 or native.compare(failed, Rule.resolve(rule.allow, checked)) <= 0
end

---Masking recognises a message that begins like "3 of 500 rows" or "none of 500 rows" as one that
---quotes no data (see app/store/privacy/sanitize.c).
---@param rule assay.Rule
---@param failure string What is wrong with a row, like "null".
---@param failed integer
---@param checked integer
---@return assay.Verdict
function counting.verdict(rule, failure, failed, checked)
  local message = ("%s of %s (%s) %s"):format(
    native.count_text(failed),
    words.counted(checked, "row"),
    native.percentage_text(failed, checked),
    failure
  )
  return {
    passed = counting.is_allowed(rule, failed, checked),
    failed_count = failed,
    checked_count = checked,
    message = failed == 0 and ("none of %s %s"):format(words.counted(checked, "row"), failure)
      or message .. (rule.allow and "; allowed: " .. rule.allow.text or ""),
  }
end

---Applies `allow` to each group separately. Only the failing rows of groups that exceed it are
---kept.
---@param rule assay.Rule
---@param need assay.Need
---@param verdict assay.Verdict
local function judge_groups(rule, need, verdict)
  local positions = Rule.positions(rule.by)
  local groups = need.table:groups(positions)
  local sizes, counts, exceeding = groups:counts(need.scope), groups:counts(verdict.rows), {}
  for group, count in pairs(counts) do
    exceeding[#exceeding + 1] = not counting.is_allowed(rule, count, sizes[group]) and group or nil
  end
  verdict.passed = #exceeding == 0
  if verdict.passed then
    return
  end
  table.sort(exceeding, function(a, b)
    return counts[a] > counts[b] or (counts[a] == counts[b] and a < b)
  end)
  verdict.rows = groups:rows(verdict.rows, exceeding)
  local worst_rows = groups:rows(verdict.rows, { table.unpack(exceeding, 1, 3) })
  local labels = need.table:labels(positions, groups, worst_rows)
  for i, group in ipairs(exceeding) do
    exceeding[i] = labels[group]
        and ("%s (%s of %s)"):format(
          Rule.show_group(labels[group]),
          native.count_text(counts[group]),
          native.count_text(sizes[group])
        )
      or ""
  end
  verdict.message = verdict.message
    .. (rule.allow and " in each group; exceeded in " or "; in ")
    .. rule:show_groups(exceeding)
end

---@param need assay.Need
---@param method "nulls"|"invalid"
---@param columns assay.Column[]
---@return assay.RowSet
function counting.rows_with(need, method, columns)
  local rows = need.scope - need.scope
  for _, column in ipairs(columns) do
    rows = rows | need.table[method](need.table, column.position)
  end
  return rows & need.scope
end

---@class assay.Counting
---@field failure string
---@field known? fun(): integer? The count of failing rows, invalid ones included, from the profile.
---@field find_failing fun(need: assay.Need, rows: assay.RowSet): assay.RowSet Among `rows`.
---@field takes_all? boolean `rows` includes those with nulls and invalid values.
---@field condition? string

---@param rule assay.Rule
---@param how assay.Counting
---@param need assay.Need
---@return assay.Verdict
local function judge_rows(rule, how, need)
  local columns = how.takes_all and {} or need.read or rule.columns
  local invalid = counting.rows_with(need, "invalid", columns)
  local nulls = counting.rows_with(need, "nulls", need.read and {} or columns)
  local rows = need.scope - invalid - nulls
  local failing = how.find_failing(need, rows) & rows | invalid
  local verdict = counting.verdict(rule, how.failure, #failing, #need.scope)
  verdict.rows = failing
  rule.caveat = #need.scope == 0 and rule.where and "its where option selects no rows" or nil
  if #invalid > 0 and rule.kind ~= "fits" then
    verdict.message = ("%s; that includes %s"):format(
      verdict.message,
      words.counted(#invalid, "invalid value")
    )
  end
  if #rule.by > 0 then
    judge_groups(rule, need, verdict)
  end
  return verdict
end

---Defines a rule that counts failing rows. It asks for rows unless the profile shows that it
---passes.
---@param rule assay.Rule
---@param how assay.Counting
---@return boolean needs_rows
function counting.define(rule, how)
  if rule.allow and not rule.allow.is_fraction and rule.allow.decimal:find "%." then
    words.fail('allow counts whole rows. Write a percentage like "0.5%%".')
  end
  local known = rule:is_about_whole() and how.known and how.known()
  rule.verdict = known and counting.verdict(rule, how.failure, known, rule.profile.row_count) or nil
  if rule.verdict and rule.verdict.passed then
    return false
  end
  local need = rule:need { condition = how.condition }
  rule.judge = function()
    return judge_rows(rule, how, need)
  end
  return true
end

---Whether the profile may hold only the start of some values. A rule cannot be judged by those.
---@param column assay.Column
---@return boolean
function counting.may_be_shortened(column)
  return (column.max_length or 0) > MAX_UNSHORTENED_LENGTH
end

---All valid values of a column, or nil if the profile does not list them all.
---@param column assay.Column
---@return assay.Count[]?
function counting.all_values(column)
  if #column.values < column.distinct_count or counting.may_be_shortened(column) then
    return nil
  elseif column.misfit_count == 0 then
    return column.values
  end
  local invalid, unlisted, values = {}, column.misfit_count, {}
  for _, item in ipairs(column.misfits) do
    invalid[item.value], unlisted = item.count, unlisted - item.count
  end
  for _, item in ipairs(column.values) do
    if invalid[item.value] == item.count then
      invalid[item.value] = nil
    else
      values[#values + 1] = item
    end
  end
  return unlisted == 0 and values or nil
end

---Whether the profile lists the column's values as canonical text, and not as raw text.
---@param of assay.Profile
---@param column assay.Column
---@return boolean
function counting.lists_canonically(of, column)
  return column.type == "text" or of.comparison ~= "text"
end

---Counts the listed values that fail a test, and their rows.
---@param items assay.Count[]
---@param passes fun(text: string, count: integer): any
---@return integer rows
---@return integer values
function counting.failing(items, passes)
  local rows, values = 0, 0
  for _, item in ipairs(items) do
    if not passes(item.value, item.count) then
      rows, values = rows + item.count, values + 1
    end
  end
  return rows, values
end

return counting
