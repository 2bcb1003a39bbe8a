-- Rules that bound a statistic or its change, or that compare it with that of another dataset.
-- Custom metrics are declared here too.
local dataset = require "assay.dataset"
local native = require "assay.native"
local profile = require "assay.profile"
local Rule = require "assay.rule"
local statistics = require "assay.statistics"
local words = require "assay.words"

---@class assay.Dataset
local Dataset = dataset.methods

---@param decimal string
---@return string
local function show(decimal)
  local whole = math.tointeger(tonumber(decimal:match "^%d+$" or ""))
  return whole and native.count_text(whole) or native.value_text(decimal)
end

---Shows a fraction with four digits, or with more where those would round it to 100%.
---@param fraction string
---@return string
local function show_percentage(fraction)
  local percent = 100 * tonumber(fraction)
  local rounded = tonumber(("%.4g"):format(percent))
  return ("%.10f"):format(rounded == 100 and percent or rounded):gsub("%.?0*$", "", 1) .. "%"
end

---@param a string
---@param b string
---@return string
local function subtract(a, b)
  return native.add(a, native.multiply(b, -1))
end

---@class assay.Bounds: assay.Options
---@field min? assay.Value
---@field max? assay.Value
---@field max_change? number|string From the baseline: an amount, or a percentage like "10%".
---@field max_increase? number|string
---@field max_decrease? number|string

local BOUNDS = { "min", "max", "max_change", "max_increase", "max_decrease" }

---@param rule assay.Rule
---@param name string
---@param bound any
---@param direction integer -1 for a minimum and 1 for a maximum, which `allow` widens.
---@return assay.Test?
local function bound_test(rule, name, bound, direction)
  if bound == nil then
    return nil
  elseif type(bound) == "string" and bound:find "%%" then
    bound = statistics.is_fraction(name) and Rule.amount(bound, "a bound").decimal
      or words.fail("%s is not a percentage, so its bound must be a plain value.", name)
  end
  if statistics.is_fraction(name) and native.compare(bound, 1) > 0 then
    words.fail('%s is at most 1. Write a percentage like "5%%".', name)
  elseif rule.allow then
    bound = native.add(bound, native.multiply(Rule.resolve(rule.allow, bound), direction))
  end
  local type_name = statistics.type_of(name, rule.columns[1])
  if type_name == "text" and (type(bound) ~= "string" or native.type_of(bound):find "^date") then
    words.fail(
      "%s holds text in this snapshot, so its %s is not a number or date.",
      rule.columns[1].name,
      name
    )
  end
  return native.test("between", type_name, direction < 0 and { bound, "" } or { "", bound })
end

---Returns a function that describes a change which is too large, or nil if no change is bounded.
---@param name string
---@param given assay.Bounds
---@return (fun(now: string, before: string): string?)?
local function change_test(name, given)
  local change = Rule.amount(given.max_change, "max_change")
  local rise = Rule.amount(given.max_increase, "max_increase") or change
  local fall = Rule.amount(given.max_decrease, "max_decrease") or change
  return (rise or fall)
    and function(now, before)
      if not native.decimal(now) or not native.decimal(before) then
        words.fail("%s is not a number, so its change cannot be bounded.", name)
      end
      local difference = subtract(now, before)
      local has_fallen = difference:find "^%-"
      local limit = rise
      if has_fallen then
        limit, difference = fall, difference:sub(2)
      end
      local whole = statistics.is_fraction(name) and 1 or before
      if limit and native.compare(difference, Rule.resolve(limit, whole)) > 0 then
        return ("%s by more than %s"):format(has_fallen and "down" or "up", limit.text)
      end
    end
end

---@param rule assay.Rule
---@param name string
---@param given assay.Bounds
local function define_bounds(rule, name, given)
  local column = rule.columns[1]
  local above_min, below_max =
    bound_test(rule, name, given.min, -1), bound_test(rule, name, given.max, 1)
  local check_change = change_test(name, given)
  if not (above_min or below_max or check_change) then
    words.fail("%s needs a bound: %s.", rule.kind, table.concat(BOUNDS, ", "))
  end
  if statistics.needs_all_rows(name) then
    profile.need_whole(rule.profile)
    profile.need_whole(check_change and profile.baseline(rule.profile) or rule.profile)
  end
  local source = check_change and statistics.baseline_source(rule)
  local get_now = statistics.request(
    rule,
    name,
    { profile = rule.profile, column = column, where = rule.where or false, by = rule.by }
  )
  local get_before = source and statistics.request(rule, name, source)
  local if_missing = (name == "row_count" or name == "sum") and #rule.by > 0 and "0" or nil
  local function describe(value, show_plainly)
    local fraction = statistics.is_fraction(name) and native.decimal(value)
    return fraction and show_percentage(fraction) or show_plainly(value)
  end
  rule.judge = function()
    statistics.check_name(rule.profile, name, column)
    local now, before = get_now(), get_before and get_before() or {}
    rule.caveat = check_change
        and not (next(before) and before[""] ~= false)
        and "there is no earlier value to compare with"
      or nil
    local labels = statistics.sorted_keys(now, before)
    return statistics.judge_each(rule, labels[1] and labels or { "" }, function(label)
      local value, earlier = now[label] or if_missing, source and before[label]
      if not value then
        return false, "has no " .. name
      end
      local problem = above_min
          and not above_min(value)
          and "below " .. describe(given.min, native.value_text)
        or below_max
          and not below_max(value)
          and "above " .. describe(given.max, native.value_text)
        or check_change and earlier and check_change(value, earlier)
      local past = source
          and earlier
          and (" (%s in %s)"):format(describe(earlier, show), profile.title(source.profile))
        or check_change and " (no baseline has it)"
        or ""
      local message = ("%s is %s%s"):format(name, describe(value, show), past)
      return not problem, problem and message .. ", " .. problem or message
    end)
  end
end

---Bounds the count of rows.
---@param bounds assay.Bounds
function Dataset:row_count(bounds)
  dataset.declare(self, "row_count", bounds, BOUNDS, function(rule, given)
    define_bounds(rule, "row_count", given)
  end)
end

---Bounds a statistic or a metric of a column. Without a column, it is one of the table.
---@param column string
---@param statistic string Like "mean", "max" or "null_share".
---@param bounds assay.Bounds
---@overload fun(self: assay.Dataset, statistic: string, bounds: assay.Bounds)
function Dataset:statistic(column, statistic, bounds)
  local is_of_table = type(statistic) == "table"
  local options = is_of_table and statistic or bounds
  dataset.declare(self, "statistic", options, BOUNDS, function(rule, given)
    local name = Rule.text(is_of_table and column or statistic, "the statistic's name")
    rule.name = given.name or name
    if not is_of_table then
      rule:about_one(column)
    end
    define_bounds(rule, name, given)
  end)
end

---@class assay.AgreementOptions: assay.Options
---@field other_where? string Selects the rows of the other dataset.
---@field other_by? string|string[] By default the same names as `by`.

---@param rule assay.Rule
---@param name "row_count"|"sum"
---@param other_name any
---@param other_column string?
---@param given assay.AgreementOptions
local function define_agreement(rule, name, other_name, other_column, given)
  local other = rule.find(Rule.text(other_name, "the other dataset's name"))
  profile.need_whole(rule.profile)
  profile.need_whole(other)
  local by = (given.other_by or given.by) and Rule.find_columns(other, given.other_by or given.by)
    or {}
  if #by ~= #rule.by then
    words.fail("by and other_by need as many columns.")
  end
  local columns = { rule.columns[1], other_column and Rule.find_columns(other, other_column)[1] }
  for _, column in ipairs(columns) do
    if not column.sum_value and column.type ~= "empty" then
      words.fail("%s holds %s, which has no sum.", column.name, column.type)
    end
  end
  local get_ours = statistics.request(
    rule,
    name,
    { profile = rule.profile, column = columns[1], where = rule.where or false, by = rule.by }
  )
  local get_theirs = statistics.request(
    rule,
    name,
    { profile = other, column = columns[2], where = given.other_where or false, by = by }
  )
  rule.judge = function()
    local ours, theirs = get_ours(), get_theirs()
    return statistics.judge_each(rule, statistics.sorted_keys(ours, theirs), function(label)
      local a, b = ours[label] or "0", theirs[label] or "0"
      if a == b then
        return true,
          #by > 0 and "" or ("%s is %s, as in %s"):format(name, show(a), profile.title(other))
      end
      return native.compare((subtract(a, b):gsub("^%-", "")), Rule.resolve(rule.allow, b)) <= 0,
        ("%s is %s, but %s in %s"):format(name, show(a), show(b), profile.title(other))
    end)
  end
end

---Checks that another dataset has as many rows, give or take `allow`.
---@param other_dataset string
---@param options? assay.AgreementOptions
function Dataset:same_count(other_dataset, options)
  dataset.declare(self, "same_count", options, { "other_where", "other_by" }, function(rule, given)
    define_agreement(rule, "row_count", other_dataset, nil, given)
  end)
end

---Checks that a column of another dataset has exactly the same sum, give or take `allow`.
---@param column string
---@param other_dataset string
---@param other_column? string By default that of the same name.
---@param options? assay.AgreementOptions
function Dataset:same_sum(column, other_dataset, other_column, options)
  dataset.declare(self, "same_sum", options, { "other_where", "other_by" }, function(rule, given)
    rule:about_one(column)
    define_agreement(
      rule,
      "sum",
      other_dataset,
      Rule.text(other_column or column, "the other column"),
      given
    )
  end)
end

---@class assay.MetricOptions
---@field column? string The column that it is about. By default it is about the table.
---@field where? string Selects the rows for a SQL expression.

---Stores a statistic of your own with the profile.
---@param name string
---@param how string|fun(column_or_profile: any): any A SQL aggregate, or a function.
---@param options? assay.MetricOptions
function Dataset:metric(name, how, options)
  dataset.declare(self, "metric", options, { "column" }, function(rule, given)
    rule.name = Rule.text(name, "the metric's name")
    local column = given.column and rule:about_one(given.column)
    if statistics.is_built_in(name, column) then
      words.fail("%s is the name of a built-in statistic.", name)
    elseif #rule.by > 0 or rule.allow or (rule.where and type(how) == "function") then
      words.fail("a metric is a single value: it takes no by or allow, and where only with SQL.")
    end
    local query = type(how) ~= "function"
      and ("SELECT %s\nAS value FROM %s AS %s WHERE (%s\n) LIMIT 2"):format(
        Rule.text(how, "the SQL expression"),
        words.sql_name(profile.title(rule.profile)),
        words.sql_name(rule.profile.dataset),
        rule.where or "1"
      )
    rule.measure = function()
      if query then
        local rows = native.query(query)
        rule.reads_own_load = #native.tables_named(query) == 1
        return #rows > 1 and words.fail("a metric's SQL must give one value, like avg(total).")
          or rows[1] and rows[1].value
      end
      local fresh = profile.load(rule.profile.snapshot_id)
      ---@cast how function
      return how(column and fresh.columns[column.position] or fresh)
    end
  end)
end
