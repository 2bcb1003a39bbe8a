-- How rules that count failing rows come to a verdict.
local native = require "assay.native"
local Rule = require "assay.rule"
local words = require "assay.words"

local counting = {}

local LONGEST_SURELY_WHOLE = 4000 -- characters, of up to four bytes

---@param rule assay.Rule
---@param failed integer
---@param checked integer
---@return boolean
function counting.is_allowed(rule, failed, checked)
  return failed == 0 or native.compare(failed, Rule.resolve(rule.allow, checked)) <= 0
end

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

---Each group has an allowance of its own. Only the rows of groups beyond it are kept.
---@param rule assay.Rule
---@param need assay.Need
---@param verdict assay.Verdict
local function judge_groups(rule, need, verdict)
  local positions = Rule.positions(rule.by)
  local groups = need.table:groups(positions)
  local sizes, counts, beyond = groups:counts(need.scope), groups:counts(verdict.rows), {}
  for group, count in pairs(counts) do
    beyond[#beyond + 1] = not counting.is_allowed(rule, count, sizes[group]) and group or nil
  end
  verdict.passed = #beyond == 0
  if verdict.passed then
    return
  end
  table.sort(beyond, function(a, b)
    return counts[a] > counts[b] or (counts[a] == counts[b] and a < b)
  end)
  verdict.rows = groups:rows(verdict.rows, beyond)
  local labels =
    need.table:labels(positions, groups, groups:rows(verdict.rows, { table.unpack(beyond, 1, 3) }))
  for i, group in ipairs(beyond) do
    beyond[i] = labels[group]
        and ("%s (%s of %s)"):format(
          Rule.show_group(labels[group]),
          native.count_text(counts[group]),
          native.count_text(sizes[group])
        )
      or ""
  end
  verdict.message = verdict.message
    .. (rule.allow and " in each group; past that are " or "; in ")
    .. rule:show_groups(beyond)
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
---@field known? fun(): integer? The failing rows that the profile tells of, misfits among them.
---@field sift fun(need: assay.Need, rows: assay.RowSet): assay.RowSet Those of `rows` that fail.
---@field takes_all? boolean Nulls and misfits are among the `rows`, like any value.
---@field condition? string

---@param rule assay.Rule
---@param how assay.Counting
---@param need assay.Need
---@return assay.Verdict
local function judge_rows(rule, how, need)
  local columns = how.takes_all and {} or need.read or rule.columns
  local misfits = counting.rows_with(need, "invalid", columns)
  local rows = need.scope - misfits - counting.rows_with(need, "nulls", need.read and {} or columns)
  local failing = how.sift(need, rows) & rows | misfits
  local verdict = counting.verdict(rule, how.failure, #failing, #need.scope)
  verdict.rows = failing
  rule.caveat = #need.scope == 0 and rule.where and "its where picks no row" or nil
  if #misfits > 0 and rule.kind ~= "fits" then
    verdict.message = ("%s; that counts %s"):format(
      verdict.message,
      words.counted(#misfits, "misfit")
    )
  end
  if #rule.by > 0 then
    judge_groups(rule, need, verdict)
  end
  return verdict
end

---Makes it a rule that counts rows. It asks for them unless the profile shows that it passes.
---@param rule assay.Rule
---@param how assay.Counting
---@return boolean needs_rows
function counting.define(rule, how)
  if rule.allow and not rule.allow.is_fraction and rule.allow.decimal:find "%." then
    words.fail('allow counts whole rows. Write a share like "0.5%%".')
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

---Whether the profile may quote only the start of some values, which no rule can then judge by.
---@param column assay.Column
---@return boolean
function counting.may_be_abridged(column)
  return (column.max_length or 0) > LONGEST_SURELY_WHOLE
end

---All of a column's values that fit its type, if the profile holds them all.
---@param column assay.Column
---@return assay.Count[]?
function counting.all_values(column)
  if #column.values < column.distinct_count or counting.may_be_abridged(column) then
    return nil
  elseif column.misfit_count == 0 then
    return column.values
  end
  local misfits, unlisted, values = {}, column.misfit_count, {}
  for _, misfit in ipairs(column.misfits) do
    misfits[misfit.value], unlisted = misfit.count, unlisted - misfit.count
  end
  for _, item in ipairs(column.values) do
    if misfits[item.value] == item.count then
      misfits[item.value] = nil
    else
      values[#values + 1] = item
    end
  end
  return unlisted == 0 and values or nil
end

---Whether the profile lists the column's values as canonical text, and not as spelled.
---@param of assay.Profile
---@param column assay.Column
---@return boolean
function counting.lists_canonically(of, column)
  return column.type == "text" or of.comparison ~= "text"
end

---The rows of the listed values that fail.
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
