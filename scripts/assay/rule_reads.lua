-- Finds the datasets that a rule file reads, before any of them is loaded. The file is run with
-- stub datasets, which note the names that each rule mentions and declare nothing.
local environment = require "assay.environment"
local native = require "assay.native"

---@class assay.Reads
---@field names string[] Datasets, or references like "orders@-1".
---@field is_open boolean What the file reads depends on the data, and so may be any dataset.

-- For each rule, the positions of the arguments that can name a dataset.
local OTHER_DATASET = { references = 2, same_count = 1, same_sum = 2 }
local QUERY = { no_rows = 2 }
local EXPRESSION = { each_row = 2, metric = 2 }
local FUNCTION = { check = 2, metric = 2 }
local CONDITION_OPTIONS = { "where", "parent_where", "other_where" }

---SQL with a mistake in it names nothing, and fails when its rule runs.
---@param reads assay.Reads
---@param sql any
---@param template string A format that makes a whole statement of it.
local function note_sql(reads, sql, template)
  local statement = type(sql) == "string" and template:format(sql)
  local is_parsed, names = pcall(native.tables_named, statement)
  if is_parsed then
    table.move(names, 1, #names, #reads.names + 1, reads.names)
  end
end

---@param path string
---@return assay.Reads
return function(path)
  local reads, functions = { names = {}, is_open = false }, {}
  local is_declaring = true

  local function need_data()
    reads.is_open = reads.is_open or is_declaring
    error("no data has been loaded yet", 0)
  end

  ---@param rule string
  ---@param ... any Its arguments.
  local function note_rule(rule, ...)
    local arguments = table.pack(...)
    local other, given = arguments[OTHER_DATASET[rule]], arguments[FUNCTION[rule]]
    reads.names[#reads.names + 1] = type(other) == "string" and other or nil
    functions[#functions + 1] = type(given) == "function" and given or nil
    note_sql(reads, arguments[QUERY[rule]], "%s")
    note_sql(reads, arguments[EXPRESSION[rule]], "SELECT (%s\n)")
    local options = arguments[arguments.n]
    for _, option in ipairs(type(options) == "table" and CONDITION_OPTIONS or {}) do
      note_sql(reads, options[option], "SELECT (%s\n)")
    end
  end

  local stub = {
    __index = function(_, key)
      return key == "profile" and need_data() or function(_, ...)
        note_rule(key, ...)
      end
    end,
  }
  local api = { datasets = need_data, baseline = need_data, notice = function() end }
  function api.dataset(name)
    reads.names[#reads.names + 1] = name .. ""
    return setmetatable({ name = name:match "^[^@]*" }, stub)
  end
  function api.sql(sql)
    note_sql(reads, sql, "%s")
    need_data()
  end

  reads.is_open = native.try(path, environment.run, { path = path }, api, api.notice) ~= nil
    or reads.is_open
  -- A rule's function is run until it first needs data, since it often begins with a query.
  is_declaring = false
  local no_profile = setmetatable({}, { __index = need_data })
  for _, given in ipairs(table.move(functions, 1, #functions, 1, {})) do
    native.try(path, given, no_profile, no_profile)
  end
  return reads
end
