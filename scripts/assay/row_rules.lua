-- Rules that compare rows with each other, or test them with SQL.
local counting = require "assay.counting"
local dataset = require "assay.dataset"
local native = require "assay.native"
local profile = require "assay.profile"
local Rule = require "assay.rule"
local words = require "assay.words"

---@class assay.Dataset
local Dataset = dataset.methods

---The count of rows that repeat an earlier value, if the profile can tell it.
---@param column assay.Column
---@return integer?
local function repeats_in(column)
  return column.misfit_count == 0 and column.row_count - column.null_count - column.distinct_count
    or nil
end

---Whether one of `columns` is unique, and none of `all` has invalid values.
---@param columns assay.Column[]
---@param all assay.Column[]
---@return boolean
local function has_key(columns, all)
  local is_found = false
  for _, column in ipairs(columns) do
    is_found = is_found or repeats_in(column) == 0
  end
  for _, column in ipairs(all) do
    is_found = is_found and column.misfit_count == 0
  end
  return is_found
end

---No two rows have the same values in these columns. Each row that repeats an earlier one fails.
---@param columns string|string[]
---@param options? assay.Options
function Dataset:unique(columns, options)
  dataset.declare(self, "unique", options, {}, function(rule)
    local key = rule:about(columns)
    profile.need_whole(rule.profile)
    counting.define(rule, {
      failure = "repeating an earlier value",
      known = function()
        return #key == 1 and repeats_in(key[1]) or has_key(key, key) and 0 or nil
      end,
      find_failing = function(need, rows)
        return need.table:groups(Rule.positions(rule.by, key)):repeats(rows)
      end,
    })
  end)
end

---No row equals an earlier one in every column, with null equal to null.
---@param options? assay.Options
function Dataset:no_duplicates(options)
  dataset.declare(self, "no_duplicates", options, {}, function(rule)
    profile.need_whole(rule.profile)
    local needs_rows = counting.define(rule, {
      failure = "equal to an earlier one",
      takes_all = true,
      known = function()
        return rule.profile.duplicate_rows
      end,
      find_failing = function(need, rows)
        return need.table:groups(Rule.positions(need.columns)):repeats(rows)
      end,
    })
    if needs_rows then
      rule.needs[1].columns = rule.profile.columns
    end
  end)
end

---Rows that agree in the first columns also agree in the second. In each group, the rows that
---differ from the most common value fail.
---@param determinant string|string[]
---@param dependent string|string[]
---@param options? assay.Options
function Dataset:determines(determinant, dependent, options)
  dataset.declare(self, "determines", options, {}, function(rule)
    local left, right = rule:about(determinant), rule:about(dependent)
    counting.define(rule, {
      failure = ("whose %s is not the usual one for their %s"):format(
        table.concat(profile.pluck(right, "name"), " and "),
        table.concat(profile.pluck(left, "name"), " and ")
      ),
      known = function()
        return has_key(left, rule.columns) and 0 or nil
      end,
      find_failing = function(need, rows)
        local dependents = need.table:groups(Rule.positions(right))
        return need.table:groups(Rule.positions(rule.by, left)):violations(rows, dependents)
      end,
    })
  end)
end

---@class assay.IncreasingOptions: assay.Options
---@field strictly? boolean An equal value fails too.

---No value is below the one before it, in the order of the source.
---@param column string
---@param options? assay.IncreasingOptions
function Dataset:increasing(column, options)
  dataset.declare(self, "increasing", options, { "strictly" }, function(rule, given)
    local found = rule:about_one(column)
    counting.define(rule, {
      failure = given.strictly and "not above the value before" or "below the value before",
      find_failing = function(need, rows)
        return need.table:out_of_order(
          found.position,
          need.table:groups(Rule.positions(rule.by)),
          rows,
          given.strictly
        )
      end,
    })
  end)
end

local IS_NUMBER = { integer = true, decimal = true, float = true }

---Whether the values that two profiles list are equal exactly when their texts are. For any other
---pair of columns, only the rows can tell.
---@param a assay.Column
---@param b assay.Column
---@return boolean
local function are_listed_alike(a, b)
  local function is_zoned(column)
    return column.type == "datetime" and (column.min_value or ""):find "%+00:00$" ~= nil
  end
  if a.type == "empty" or b.type == "empty" then
    return true
  end
  return a.equality == "value"
    and b.equality == "value"
    and (a.type == b.type or (IS_NUMBER[a.type] and IS_NUMBER[b.type]) or false)
    and a.unit == b.unit
    and is_zoned(a) == is_zoned(b)
end

---Counts the orphans of one column from the profiles, if both list all their values.
---@param rule assay.Rule
---@param key assay.Column
---@return integer?
local function known_orphans(rule, key)
  local column = rule.columns[1]
  local values = are_listed_alike(column, key)
    and #key.values == key.distinct_count
    and counting.all_values(column)
  if not values then
    return nil
  end
  local is_there = {}
  for _, item in ipairs(key.values) do
    is_there[item.value] = true
  end
  return column.misfit_count
    + counting.failing(values, function(value)
      return is_there[value]
    end)
end

---@class assay.ReferenceOptions: assay.Options
---@field parent_where? string Selects the rows of the other dataset.

---Every row's values here are found in another dataset, or in this one.
---@param columns string|string[]
---@param parent_dataset string
---@param parent_columns? string|string[] By default, the columns with the same names.
---@param options? assay.ReferenceOptions
function Dataset:references(columns, parent_dataset, parent_columns, options)
  dataset.declare(self, "references", options, { "parent_where" }, function(rule, given)
    local ours = rule:about(columns)
    local parent = rule.find(Rule.text(parent_dataset, "the other dataset's name"))
    profile.need_whole(rule.profile)
    profile.need_whole(parent)
    local theirs = Rule.find_columns(parent, parent_columns or columns)
    if #ours ~= #theirs then
      words.fail("references needs the same number of columns on both sides.")
    end
    local target ---@type assay.Need
    local needs_rows = counting.define(rule, {
      failure = ("not in %s (%s)"):format(
        profile.title(parent),
        table.concat(profile.pluck(theirs, "name"), ", ")
      ),
      known = function()
        return #ours == 1 and not given.parent_where and known_orphans(rule, theirs[1]) or nil
      end,
      find_failing = function(need, rows)
        local children, parents =
          need.table:join(Rule.positions(ours), target.table, Rule.positions(theirs))
        return rows - children:matched(rows, parents, target.scope)
      end,
    })
    if needs_rows then
      target = rule:need {
        profile = parent,
        columns = theirs,
        by = {},
        where = given.parent_where or false,
      }
    end
  end)
end

---A SQL condition on the typed columns is false for no row. Where it is null, the row passes.
---@param name string
---@param condition string
---@param options? assay.Options
function Dataset:each_row(name, condition, options)
  dataset.declare(self, "each_row", options, {}, function(rule, given)
    rule.name = given.name or Rule.text(name, "the rule's name")
    counting.define(rule, {
      failure = "failing " .. Rule.text(condition, "the SQL condition"):gsub("%s+", " "),
      condition = condition,
      find_failing = function(need)
        return assert(need.unmet_rows)
      end,
    })
  end)
end

---@param rule assay.Rule
---@param query string
---@param by string[] Columns of its result.
---@return assay.Verdict
local function judge_query(rule, query, by)
  local keys = {}
  for i, name in ipairs(by) do
    keys[i] = words.sql_name(name)
  end
  local counts = native.query(
    ("SELECT count(*) AS count FROM (%s\n) %s"):format(
      query,
      #keys > 0 and "GROUP BY " .. table.concat(keys, ", ") or ""
    )
  )
  local verdict = { passed = true, failed_count = 0, query = query }
  for _, group in ipairs(counts) do
    verdict.failed_count = verdict.failed_count + group.count
    verdict.passed = verdict.passed
      and counting.is_allowed(rule, group.count, rule.profile.row_count)
  end
  verdict.message = "the query returns "
    .. words.counted(verdict.failed_count, "row")
    .. (rule.allow and "; allowed: " .. rule.allow.text or "")
  return verdict
end

---A query returns no rows. `where` and `by` refer to the columns of its result.
---@param name string
---@param query string
---@param options? assay.Options
function Dataset:no_rows(name, query, options)
  local by, others = type(options) == "table" and options.by, options
  if by then
    others = {}
    for key, value in pairs(options or {}) do
      others[key] = key ~= "by" and value or nil
    end
  end
  dataset.declare(self, "no_rows", others, {}, function(rule, given)
    rule.name = given.name or Rule.text(name, "the rule's name")
    local select = Rule.text(query, "the query"):gsub("[%s;]+$", "")
    select = rule.where and ("SELECT * FROM (%s\n) WHERE %s"):format(select, rule.where) or select
    local groups = by and Rule.names(by) or {}
    rule.judge = function()
      return judge_query(rule, select, groups)
    end
  end)
end

---No line was rejected at loading. Every check includes this rule, so declare it only to `allow`
---some.
---@param options? assay.Options
function Dataset:rejected_lines(options)
  dataset.declare(self, "rejected_lines", options, {}, function(rule)
    if not rule:is_about_whole() then
      words.fail("rejected lines have no columns for where or by.")
    end
    local rejected = rule.profile.rejected_count
    rule.verdict =
      counting.verdict(rule, "rejected at loading", rejected, rule.profile.row_count + rejected)
    rule.verdict.query = "SELECT line, reason, text FROM assay_skipped WHERE is_rejected"
      .. " AND snapshot_id = "
      .. rule.profile.snapshot_id
  end)
end
