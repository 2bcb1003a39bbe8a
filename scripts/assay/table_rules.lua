-- Rules on a table as a whole, or on each of its groups.
local counting = require "assay.counting"
local dataset = require "assay.dataset"
local statistics = require "assay.statistics"
local native = require "assay.native"
local profile = require "assay.profile"
local Rule = require "assay.rule"
local words = require "assay.words"

---@class assay.Dataset
local Dataset = dataset.methods

---@param rule assay.Rule
local function check_allow_has_by(rule)
  if rule.allow and #rule.by == 0 then
    words.fail("%s has a single result, so allow needs by: it then counts groups.", rule.kind)
  end
end

local SECONDS = { minute = 60, hour = 3600, day = 86400, week = 604800 }

---@param text any
---@return integer
local function parse_time(text)
  local year, month, day, rest = Rule.text(text, "as_of"):match "^(%d%d%d%d)%-(%d%d)%-(%d%d)(.*)"
  local kind = native.type_of(text)
  local hour, minute = (rest == "" and " 23:59" or rest or ""):match "^[T ](%d%d):(%d%d)[:%d]*$"
  if not hour or (kind ~= "date" and kind ~= "datetime") then
    words.fail('as_of must be like "2027-01-31" or "2027-01-31 06:00".')
  end
  return os.time { year = year, month = month, day = day, hour = hour, min = minute }
end

---@class assay.FreshOptions: assay.Options
---@field as_of? string The date or time to count back from, in place of now.

---Some date is no older than this. Dates more than a day ahead, like 9999-12-31, do not count.
---@param column string
---@param age string Like "36 hours" or "2 days".
---@param options? assay.FreshOptions
function Dataset:fresh(column, age, options)
  dataset.declare(self, "fresh", options, { "as_of" }, function(rule, given)
    local found = rule:about_one(column)
    check_allow_has_by(rule)
    local count, unit = tostring(age):match "^%s*(%d+%.?%d*)%s*(%a-)s?%s*$"
    if not SECONDS[unit] then
      words.fail('the age must be like "90 minutes", "36 hours", "2 days" or "1 week".')
    elseif found.type ~= "date" and found.type ~= "datetime" and found.type ~= "empty" then
      words.fail("%s holds %s, not dates.", found.name, found.type)
    end
    local now = given.as_of and parse_time(given.as_of) or os.time()
    local is_utc = not given.as_of and (found.max_value or ""):find "%+00:00$"
    local format = (is_utc and "!" or "")
      .. (found.type == "date" and "%Y-%m-%d" or "%Y-%m-%d %H:%M:%S")
    local oldest = os.date(format, now - math.floor(count * SECONDS[unit]))
    local newest = os.date(format, now + SECONDS.day)
    local is_recent = native.test("between", "datetime", { oldest, newest })
    if rule:is_about_whole() and (found.max_value or "") <= newest then
      local passed = found.max_value ~= nil and is_recent(found.max_value)
      local message = found.max_value and "the latest is " .. found.max_value or "has no date"
      rule.verdict = {
        passed = passed,
        message = message .. (passed and "" or "; expected one since " .. oldest),
      }
      return
    end
    local need = rule:need {}
    rule.judge = function()
      local groups, labels = statistics.groups(need)
      local recent = groups:counts(
        need.scope
          - need.table:failing(found.position, is_recent)
          - need.table:nulls(found.position)
          - need.table:invalid(found.position)
      )
      local has_recent = not next(labels) and { [""] = false } or {}
      for group, label in pairs(labels) do
        has_recent[label] = recent[group] ~= nil
      end
      return statistics.judge_each(rule, statistics.sorted_keys(has_recent, {}), function(label)
        return has_recent[label],
          (has_recent[label] and "has a date since " or "has no date since ") .. oldest
      end, true)
    end
  end)
end

---A function of the profile returns true. With `where` or `by` it gets the profiles of those rows.
---@param name string
---@param holds fun(now: assay.Profile, before: assay.Profile?, group: string?): any, string?
---@param options? assay.Options
function Dataset:check(name, holds, options)
  dataset.declare(self, "check", options, {}, function(rule, given)
    rule.name = given.name or Rule.text(name, "the rule's name")
    check_allow_has_by(rule)
    if type(holds) ~= "function" then
      words.fail("check takes a name and a function.")
    end
    local function judge(now, before, group)
      local passed, message = holds(now, before, group)
      if passed and passed ~= true then
        words.fail("the function must return true or false, and then any message.")
      end
      return passed or false, message and tostring(message) or passed and "holds" or "does not hold"
    end
    if rule:is_about_whole() then
      rule.judge = function()
        local passed, message =
          judge(profile.load(rule.profile.snapshot_id), profile.baseline(rule.profile))
        return { passed = passed, message = message }
      end
      return
    end
    local need = rule:need { columns = rule.profile.columns }
    local source = statistics.baseline_source(rule)
    local need_before = source
      and rule:need { profile = source.profile, columns = source.profile.columns, by = source.by }
    rule.judge = function()
      local now = statistics.profile_groups(need)
      local before = need_before and statistics.profile_groups(need_before) or {}
      return statistics.judge_each(rule, statistics.sorted_keys(now, {}), function(label)
        return judge(
          profile.load(now[label], native.run_on_scratch),
          before[label] and profile.load(before[label], native.run_on_scratch),
          #rule.by > 0 and Rule.show_group(label) or nil
        )
      end, true)
    end
  end)
end

-- For each expected type, the other types that it accepts. A column of nulls is always accepted.
local ACCEPTED_TYPES = {
  integer = "",
  decimal = "integer",
  float = "integer decimal",
  number = "integer decimal float",
  boolean = "",
  date = "",
  datetime = "date",
  time = "",
  uuid = "",
  binary = "",
  text = "",
  empty = "",
}

---@param expected any
---@return {name: string, type: string?}[]
local function read_expected(expected)
  local list = {}
  for _, item in ipairs(type(expected) == "table" and expected or {}) do
    item = type(item) == "table" and item or { item }
    list[#list + 1] = { name = Rule.text(item[1], "a column's name"), type = item[2] }
    if item[2] and not ACCEPTED_TYPES[item[2]] then
      local known = statistics.sorted_keys(ACCEPTED_TYPES, {})
      words.fail_unknown("there is no type", tostring(item[2]), known)
    end
  end
  for key in pairs(#list > 0 and expected or { true }) do
    if math.type(key) ~= "integer" or key > #list then
      words.fail(
        'has_columns takes a list like { "id", { "total", "decimal" } }, and then its options.'
      )
    end
  end
  return list
end

---@class assay.ColumnsOptions: assay.Options
---@field any_order? boolean
---@field extra? boolean Other columns may be there too.

---The table has these columns and no others, in this order, and of any types that are given.
---@param expected (string|[string, string])[]
---@param options? assay.ColumnsOptions
function Dataset:has_columns(expected, options)
  dataset.declare(self, "has_columns", options, { "any_order", "extra" }, function(rule, given)
    if not rule:is_about_whole() then
      words.fail("all rows have the same columns, so where and by cannot apply.")
    end
    local differences, is_expected, last = {}, {}, nil
    for _, item in ipairs(read_expected(expected)) do
      local column = rule.profile.columns[item.name]
      if not column then
        differences[#differences + 1] = item.name .. " is missing"
      else
        if
          item.type
          and not (("empty %s %s "):format(item.type, ACCEPTED_TYPES[item.type])):find(
            "%f[%a]" .. column.type .. " "
          )
        then
          local difference = ("%s is %s, not %s"):format(column.name, column.type, item.type)
          table.insert(differences, difference)
        end
        if last and column.position < last.position and not given.any_order then
          table.insert(differences, ("%s comes before %s"):format(column.name, last.name))
        end
        is_expected[column], last = true, column
      end
    end
    for _, column in ipairs(given.extra and {} or rule.profile.columns) do
      if not is_expected[column] then
        table.insert(differences, column.name .. " is not expected")
      end
    end
    rule.verdict = {
      passed = counting.is_allowed(rule, #differences, #expected),
      message = differences[1] and words.list(differences, tostring, 10)
        or "has the expected columns",
    }
  end)
end
