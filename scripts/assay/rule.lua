-- A declared rule: its options, the columns that it is about, and what it needs of the rows.
local native = require "assay.native"
local profile = require "assay.profile"
local words = require "assay.words"

---@class assay.Options
---@field name? string What findings call it; by default its kind.
---@field severity? "error"|"warn" Only an error fails the check.
---@field allow? number|string How many rows may fail, or what percentage, like "0.5%".
---@field where? string A SQL condition that selects the rows.
---@field by? string|string[] Judges each group of these columns by itself.
---@field message? string Replaces the message of a failure.

---A number, or a fraction of something that was written as a percentage.
---@class assay.Amount
---@field decimal string
---@field is_fraction boolean
---@field text string

---What a rule reads of one snapshot's rows.
---@class assay.Need
---@field profile assay.Profile
---@field columns assay.Column[]
---@field where string?
---@field by assay.Column[]
---@field condition string?
---@field table assay.LoadedTable It and the fields below are set once the rows are loaded.
---@field scope assay.RowSet The rows that `where` selects.
---@field unmet_rows assay.RowSet? Where `condition` is false.
---@field read assay.Column[] The columns that `condition` reads and that have invalid values.

---@class assay.Verdict
---@field passed boolean
---@field message string
---@field failed_count integer?
---@field checked_count integer?
---@field rows assay.RowSet?
---@field query string?

---@class assay.Rule
---@field profile assay.Profile
---@field script assay.Script
---@field line integer?
---@field kind string
---@field name string
---@field severity string
---@field allow assay.Amount?
---@field where string?
---@field by assay.Column[]
---@field message string?
---@field columns assay.Column[]
---@field column_names string[] As findings give them, even if the columns are missing.
---@field needs assay.Need[]
---@field find fun(reference: string): assay.Profile Another dataset.
---@field verdict assay.Verdict? At first from the profile, if it can tell; then from `judge`.
---@field prepare function? Finishes the definition once the script has ended.
---@field measure (fun(): any)? Computes a metric.
---@field reads_own_load? boolean For a metric: its SQL names no other table.
---@field value any
---@field judge fun(): assay.Verdict Called once the needed rows are loaded.
---@field caveat string? Why a pass means little, for example that no row was selected.
---@field error string? Why it could not run.
local Rule = {}
Rule.__index = Rule

local COMMON_OPTIONS = { "name", "severity", "allow", "where", "by", "message" }

---@param of assay.Profile
---@param script assay.Script
---@param kind string
---@return assay.Rule
function Rule.new(of, script, kind)
  local rule = { profile = of, script = script, kind = kind, name = kind, severity = "error" }
  rule.columns, rule.column_names, rule.by, rule.needs = {}, {}, {}, {}
  return setmetatable(rule, Rule)
end

---@param value any
---@param what string
---@return string
function Rule.text(value, what)
  if type(value) ~= "string" or not value:find "%S" then
    words.fail("%s must be text, and is %s.", what, value == nil and "missing" or "not")
  end
  return value
end

---@param value any
---@param what string
---@return assay.Amount?
function Rule.amount(value, what)
  if value == nil then
    return nil
  end
  local percent = type(value) == "string" and value:match "^(.-)%s*%%%s*$"
  local decimal = native.decimal(percent or value) or "-"
  if decimal:find "^%-" or (type(value) == "string" and value:find ",") then
    words.fail('%s must be a number like 5 or a percentage like "0.5%%", and not negative.', what)
  end
  return {
    decimal = percent and native.multiply(decimal, "0.01") or decimal,
    is_fraction = percent and true or false,
    text = decimal .. (percent and "%" or ""),
  }
end

---@param amount assay.Amount?
---@param whole number|string What a fraction is taken of.
---@return string
function Rule.resolve(amount, whole)
  if not amount then
    return "0"
  end
  return amount.is_fraction and (native.multiply(amount.decimal, whole):gsub("^%-", ""))
    or amount.decimal
end

---@param names any One name, or a list.
---@return string[]
function Rule.names(names)
  names = type(names) == "table" and names or { names }
  for i = 1, math.max(#names, 1) do
    Rule.text(names[i], "a column's name")
  end
  for key in pairs(names) do
    if math.type(key) ~= "integer" or key > #names then
      words.fail('options go after the list of columns, like ({ "a", "b" }, { allow = 1 }).')
    end
  end
  return names
end

---@param of assay.Profile
---@param names any
---@return assay.Column[]
function Rule.find_columns(of, names)
  local columns = {}
  for i, name in ipairs(Rule.names(names)) do
    columns[i] = of.columns[name]
      or words.fail_unknown(
        profile.title(of) .. " has no column named",
        name,
        profile.pluck(of.columns, "name")
      )
  end
  return columns
end

---@param ... assay.Column[]
---@return integer[]
function Rule.positions(...)
  local positions = {}
  for _, columns in ipairs { ... } do
    for _, column in ipairs(columns) do
      positions[#positions + 1] = column.position
    end
  end
  return positions
end

---@param options any
---@param own string[] The options that only this kind of rule takes.
function Rule:read_options(options, own)
  if type(options) ~= "table" then
    words.fail(
      'the options of %s go in braces, and so does a list of columns: { "a", "b" }.',
      self.kind
    )
  end
  local known = table.move(COMMON_OPTIONS, 1, #COMMON_OPTIONS, #own + 1, { table.unpack(own) })
  for key in pairs(options) do
    if not (" " .. table.concat(known, " ") .. " "):find(" " .. tostring(key) .. " ", 1, true) then
      words.fail_unknown(self.kind .. " has no option", tostring(key), known)
    end
  end
  self.name = options.name and Rule.text(options.name, "name") or self.name
  self.message = options.message and Rule.text(options.message, "message")
  self.where = options.where ~= nil and Rule.text(options.where, "where") or nil
  self.allow = Rule.amount(options.allow, "allow")
  self.by = options.by and Rule.find_columns(self.profile, options.by) or {}
  if options.severity ~= nil and options.severity ~= "error" and options.severity ~= "warn" then
    words.fail('severity must be "error" or "warn".')
  end
  self.severity = options.severity or "error"
end

---Adds to the columns that the rule is about, and returns those added.
---@param names any
---@return assay.Column[]
function Rule:about(names)
  local first = #self.columns + 1
  table.move(Rule.names(names), 1, #Rule.names(names), first, self.column_names)
  local columns = Rule.find_columns(self.profile, names)
  for i, column in ipairs(columns) do
    self.columns[first + i - 1], self.column_names[first + i - 1] = column, column.name
  end
  return columns
end

---@param name any
---@return assay.Column
function Rule:about_one(name)
  return self:about(Rule.text(name, "the column's name"))[1]
end

---Whether the rule has neither `where` nor `by`, so that the profile may be able to decide it.
---@return boolean
function Rule:is_about_whole()
  return not self.where and #self.by == 0
end

---Asks for rows. Fields that are left out are taken from the rule's own options.
---@param need table Any of the first five fields of a need; `where` may be false for none.
---@return assay.Need
function Rule:need(need)
  need.profile = need.profile or self.profile
  need.columns = need.columns or self.columns
  need.by = need.by or self.by
  need.where = need.where == nil and self.where or need.where or nil
  self.needs[#self.needs + 1] = need
  return need --[[@as assay.Need]]
end

-- Stands between the values in a group's label. bind_table.c puts it there.
Rule.LABEL_SEPARATOR = "\x1f"

---Formats a group's label from `LoadedTable.labels` for a message.
---@param label string
---@return string
function Rule.show_group(label)
  local values = {}
  for value in (label .. Rule.LABEL_SEPARATOR):gmatch("(.-)" .. Rule.LABEL_SEPARATOR) do
    values[#values + 1] = value == "\0" and "null" or native.value_text(value)
  end
  return table.concat(values, " / ")
end

---Lists failing groups for a message, like "2 groups of country: ...". Masking recognises this
---wording (see app/store/privacy/sanitize.c).
---@param failures string[]
---@return string
function Rule:show_groups(failures)
  return ("%s of %s: %s"):format(
    words.counted(#failures, "group"),
    table.concat(profile.pluck(self.by, "name"), " and "),
    words.list(failures, tostring, 3)
  )
end

return Rule
