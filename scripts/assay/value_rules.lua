-- Rules that test one value at a time. Each first looks for its answer in the profile.
local counting = require "assay.counting"
local dataset = require "assay.dataset"
local native = require "assay.native"
local Rule = require "assay.rule"
local words = require "assay.words"

---@class assay.Dataset
local Dataset = dataset.methods

local IS_TEMPORAL = { date = true, datetime = true, time = true }

---Declares the rule for each of the columns.
---@param self assay.Dataset
---@param kind string
---@param names string|string[]
---@param options any
---@param define fun(rule: assay.Rule, column: assay.Column)
local function declare_each(self, kind, names, options, define)
  for _, name in ipairs(type(names) == "table" and #names > 0 and names or { names or false }) do
    dataset.declare(self, kind, options, {}, function(rule)
      Rule.names(names)
      define(rule, rule:about_one(name))
    end)
  end
end

---@param rule assay.Rule
---@param failure string
---@param test assay.Test
---@param tests_raw_text boolean
---@param shortcut? fun(): integer? Counts the valid values that fail, if a statistic tells that.
local function define_test(rule, failure, test, tests_raw_text, shortcut)
  local column = rule.columns[1]
  local comparison = column.equality
  local lists_raw_text = comparison == "text" or (column.type == "text" and comparison == "value")
  counting.define(rule, {
    failure = failure,
    known = function()
      local failed = column.distinct_count == 0 and 0 or shortcut and shortcut()
      if
        not failed
        and (
          tests_raw_text and lists_raw_text
          or not tests_raw_text and counting.lists_canonically(rule.profile, column)
        )
      then
        local values = counting.all_values(column)
        failed = values and counting.failing(values, test)
      end
      return failed and failed + column.misfit_count or nil
    end,
    find_failing = function(need)
      return need.table:failing(column.position, test)
    end,
  })
end

---A statistic about raw text includes the invalid values, which would then be counted twice. So it
---is used only if there are none.
---@param column assay.Column
---@param statistic fun(): integer?
---@return fun(): integer?
local function unless_invalid(column, statistic)
  return function()
    return column.misfit_count == 0 and statistic() or nil
  end
end

---@param ... assay.Count[]
---@return assay.Count[]
local function union(...)
  local items, is_listed = {}, {}
  for _, list in ipairs { ... } do
    for _, item in ipairs(list) do
      items[#items + 1], is_listed[item.value] = not is_listed[item.value] and item or nil, true
    end
  end
  return items
end

---No value is null.
---@param columns string|string[] Each gets a rule of its own.
---@param options? assay.Options
function Dataset:not_null(columns, options)
  declare_each(self, "not_null", columns, options, function(rule, column)
    counting.define(rule, {
      failure = "null",
      takes_all = true,
      known = function()
        return column.null_count
      end,
      find_failing = function(need)
        return need.table:nulls(column.position)
      end,
    })
  end)
end

---Every value is valid for the column's type.
---@param columns string|string[]
---@param options? assay.Options
function Dataset:fits(columns, options)
  declare_each(self, "fits", columns, options, function(rule, column)
    if
      column.type == "text"
      and column.convention ~= "code"
      and native.looks_typed(rule.profile.snapshot_id, column.position)
    then
      local message = "is read as text, because too many of its values are not numbers or dates"
      rule.verdict = { passed = false, message = message }
      return
    end
    define_test(rule, "not " .. column.type, native.test("not_among", "text", {}), false, function()
      return 0
    end)
  end)
end

---No value is empty, or only white space.
---@param columns string|string[]
---@param options? assay.Options
function Dataset:not_blank(columns, options)
  declare_each(self, "not_blank", columns, options, function(rule, column)
    define_test(rule, "blank", native.test("not_blank", "text", {}), true, function()
      return column.empty_count + column.blank_count
    end)
  end)
end

---No value has leading or trailing white space.
---@param columns string|string[]
---@param options? assay.Options
function Dataset:trimmed(columns, options)
  declare_each(self, "trimmed", columns, options, function(rule, column)
    local untrimmed = unless_invalid(column, function()
      return column.padded_count + column.blank_count
    end)
    local test = native.test("trimmed", "text", {})
    define_test(rule, "with leading or trailing spaces", test, true, untrimmed)
  end)
end

---No value shows signs of a wrong encoding, like "Ã©".
---@param columns string|string[]
---@param options? assay.Options
function Dataset:not_garbled(columns, options)
  declare_each(self, "not_garbled", columns, options, function(rule, column)
    local garbled = unless_invalid(column, function()
      return column.garbled_count
    end)
    define_test(rule, "garbled", native.test("not_garbled", "text", {}), true, garbled)
  end)
end

---@param rule assay.Rule
---@param kind "among"|"not_among"
---@param values any
---@return assay.Test
---@return string[] operands
local function list_test(rule, kind, values)
  local operands = {}
  for key, value in pairs(type(values) == "table" and values or {}) do
    if
      math.type(key) ~= "integer"
      or type(value) == "table"
      or (key > 1 and values[key - 1] == nil)
    then
      operands = {}
      break
    end
    operands[key] = value
  end
  if #operands == 0 then
    words.fail(
      '%s takes a list of values, like { "new", "paid" }, and then its options.',
      rule.kind
    )
  end
  return native.test(kind, rule.columns[1].type, operands, rule.columns[1].equality), operands
end

---Every value is one of these.
---@param column string
---@param values assay.Value[]
---@param options? assay.Options
function Dataset:one_of(column, values, options)
  declare_each(self, "one_of", column, options, function(rule)
    local test, operands = list_test(rule, "among", values)
    define_test(rule, "not one of " .. words.list(operands), test, false)
  end)
end

---No value is one of these.
---@param column string
---@param values assay.Value[]
---@param options? assay.Options
function Dataset:none_of(column, values, options)
  declare_each(self, "none_of", column, options, function(rule, found)
    local test, operands = list_test(rule, "not_among", values)
    define_test(rule, "with " .. words.list(operands), test, false, function()
      local lists_values = found.misfit_count == 0
        and counting.lists_canonically(rule.profile, found)
      local rows, count = counting.failing(union(found.lowest, found.highest), test)
      if count < #operands and lists_values then
        rows, count = counting.failing(union(found.lowest, found.highest, found.values), test)
      end
      return count == #operands and rows or nil
    end)
  end)
end

---@param low any
---@param high any
---@return string
local function describe_bounds(low, high)
  if low ~= nil and high ~= nil then
    return ("outside %s to %s"):format(native.value_text(low), native.value_text(high))
  end
  return low ~= nil and "below " .. native.value_text(low) or "above " .. native.value_text(high)
end

---@param kind "between"|"length"
---@param type_name string
---@param low any
---@param high any
---@param equality? string
---@return assay.Test
local function bounds_test(kind, type_name, low, high, equality)
  if
    (low == nil and high == nil)
    or type(low) == "table"
    or type(high) == "table"
    or low == ""
    or high == ""
  then
    words.fail(
      "%s takes a lower and an upper bound, of which one may be nil, and then its options.",
      kind
    )
  end
  return native.test(
    kind,
    type_name,
    { low == nil and "" or low, high == nil and "" or high },
    equality
  )
end

---The type in which values are compared with a bound. A column of numbers is read as text when it
---has too many invalid values. The bound's own type then keeps the comparison numeric.
---@param column assay.Column
---@param bound any
---@return string
local function type_for_bound(column, bound)
  if column.type ~= "text" and column.type ~= "empty" then
    return column.type
  elseif type(bound) == "number" then
    return "decimal"
  end
  local own = type(bound) == "string" and native.type_of(bound)
  return (IS_TEMPORAL[own] or (own == "decimal" and bound:find "%.")) and own or "text"
end

---Every value lies between the bounds, which are included and compared exactly.
---@param column string
---@param low assay.Value? nil leaves that side open.
---@param high assay.Value?
---@param options? assay.Options
function Dataset:between(column, low, high, options)
  declare_each(self, "between", column, options, function(rule, found)
    local type_name = type_for_bound(found, low == nil and high or low)
    local test = bounds_test("between", type_name, low, high, found.equality)
    define_test(rule, describe_bounds(low, high), test, false, function()
      if
        type_name ~= found.type
        or (found.type == "text" and found.equality:find "^ignore")
        or (found.infinite_count or 0) > 0
        or counting.may_be_shortened(found)
      then
        return nil
      elseif not found.min_value or (test(found.min_value) and test(found.max_value)) then
        return 0
      end
      local lowest, highest = found.lowest, found.highest
      local are_enough = #lowest > 0
        and test(lowest[#lowest].value)
        and test(highest[#highest].value)
      return are_enough and counting.failing(union(lowest, highest), test) or nil
    end)
  end)
end

---The raw text of every value has between `min` and `max` characters.
---@param column string
---@param min integer?
---@param max integer?
---@param options? assay.Options
function Dataset:length(column, min, max, options)
  declare_each(self, "length", column, options, function(rule, found)
    local test = bounds_test("length", "text", min, max)
    local fits = bounds_test("between", "integer", min, max)
    local outside = unless_invalid(found, function()
      local rows = 0
      for _, item in ipairs(found.lengths) do
        rows = rows + (fits(item.length) and 0 or item.count)
      end
      return rows
    end)
    define_test(rule, "with a length " .. describe_bounds(min, max), test, true, outside)
  end)
end

---The raw text of every value matches a PCRE2 expression from its start to its end.
---@param column string
---@param pattern string
---@param options? assay.Options
function Dataset:matches(column, pattern, options)
  declare_each(self, "matches", column, options, function(rule, found)
    local test = native.test("matches", "text", { Rule.text(pattern, "the expression") })
    -- The profile has the count of each of its patterns, and so of the first few joined by |.
    local unmatched = unless_invalid(found, function()
      local rows, regexes = found.row_count - found.null_count, {}
      for i, item in ipairs(found.patterns) do
        rows, regexes[i] = rows - item.count, item.example and item.regex or ""
        if table.concat(regexes, "|") == pattern then
          return rows
        end
      end
    end)
    local hint = pattern:find "%%[dawslu][+*%%$]" and " (which is PCRE2: write \\d for Lua's %d)"
      or ""
    define_test(rule, "not matching " .. pattern .. hint, test, true, unmatched)
  end)
end

---Gets a value, its exact text, and its count of rows. The value is a number or a boolean if Lua
---can hold it without losing digits.
---@alias assay.ValueFunction fun(value: assay.Value, text: string, count: integer): any

---The function returns true for every value. It is called once for each distinct one.
---@param column string
---@param name string
---@param passes assay.ValueFunction
---@param options? assay.Options
function Dataset:each_value(column, name, passes, options)
  declare_each(self, "each_value", column, options, function(rule, found)
    rule.name = options and options.name or Rule.text(name, "the rule's name")
    if type(passes) ~= "function" then
      words.fail("each_value takes a column, a name and a function.")
    end
    local answers = {}
    local function ask(text, count)
      answers[text] = passes(native.typed(found.type, text), text, count) and true or false
      native.report_progress()
      return answers[text]
    end
    local how = {
      failure = "failing",
      known = function()
        local values = rule.profile.comparison ~= "text" and counting.all_values(found)
        return values and counting.failing(values, ask) + found.misfit_count or nil
      end,
      find_failing = function(need, rows)
        return need.table:each_value(found.position, rows, next(answers) and function(_, text)
          return answers[text]
        end or passes, true)
      end,
    }
    rule.prepare = function()
      counting.define(rule, how)
    end
  end)
end

---Calls the function right away for each distinct valid value. This is meant for metrics.
---@param column string
---@param visit assay.ValueFunction
function Dataset:values(column, visit)
  local subject = dataset.subject(self)
  local found = Rule.find_columns(subject.profile, Rule.text(column, "the column's name"))[1]
  local values = counting.lists_canonically(subject.profile, found) and counting.all_values(found)
  for _, item in ipairs(values or {}) do
    visit(native.typed(found.type, item.value), item.value, item.count)
  end
  if not values then
    local loaded_table = require("assay.evaluation").open_table(subject.profile)
    loaded_table:load({ found.position }, {})
    loaded_table:each_value(found.position, loaded_table:all(), visit, false)
  end
end
