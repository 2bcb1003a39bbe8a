-- A stored profile as Lua tables. The lists are read when they are first looked at.
local native = require "assay.native"

---@alias assay.Value string|number|boolean

---@class assay.Count
---@field value string Canonical text; for a misfit or a null, its spelling.
---@field count integer

---A row of assay_columns, and its lists. docs/profile.md defines the figures.
---@class assay.Column
---@field name string
---@field position integer
---@field type string Like "integer", "date" or "text".
---@field unit string?
---@field convention string?
---@field equality string Like "value", "text" or "ignore-case".
---@field declared_type string? These four are for a column from a server.
---@field is_nullable boolean?
---@field collation string?
---@field narrower_type string?
---@field row_count integer
---@field null_count integer
---@field distinct_count integer
---@field once_count integer
---@field misfit_count integer
---@field empty_count integer
---@field blank_count integer
---@field padded_count integer
---@field garbled_count integer?
---@field capitals_count integer?
---@field lowercase_count integer?
---@field zero_count integer?
---@field negative_count integer?
---@field infinite_count integer?
---@field outlier_count integer?
---@field key_strength number?
---@field min assay.Value? A number wherever Lua can hold it whole, like `max` and `sum`.
---@field max assay.Value?
---@field sum number|string|nil
---@field min_value string? Exact text, like `max_value` and `sum_value`.
---@field max_value string?
---@field sum_value string?
---@field mean number?
---@field stddev number?
---@field stddev_sample number?
---@field skewness number?
---@field kurtosis number?
---@field p1 number|string|nil
---@field p5 number|string|nil
---@field q1 number|string|nil
---@field median number|string|nil
---@field q3 number|string|nil
---@field p95 number|string|nil
---@field p99 number|string|nil
---@field precision integer?
---@field scale integer?
---@field min_length integer?
---@field max_length integer?
---@field mean_length number?
---@field max_utf16_length integer?
---@field values assay.Count[] Commonest first.
---@field misfits assay.Count[]
---@field nulls assay.Count[]
---@field lowest assay.Count[] From the least value up.
---@field highest assay.Count[] From the greatest value down.
---@field lengths {length: integer, count: integer}[]
---@field patterns {regex: string, count: integer?, example: string?, percent: integer?}[]
---@field histogram {low: string, high: string, count: integer}[]
---@field percentiles (number|string)[] The first is percentile 0.
---@field metrics table<string, number|string>
---@field personal string? What personal data it holds, like "phone numbers".
---@field is_personal boolean It has that, or a rule named "personal data" has flagged it.
---@field masking "all"|"rare"|nil Which of its values were left out of this output.
---@field is_name_hidden boolean Its name may have been data, and is like column_3 here.

---@class assay.Finding
---@field rule string
---@field kind string
---@field column_name string?
---@field severity "error"|"warn"
---@field passed boolean
---@field was_run boolean
---@field failed_count integer?
---@field checked_count integer?
---@field message string
---@field file string
---@field line integer?

---@class assay.Dependency
---@field determinant string[]
---@field dependent string
---@field strength number
---@field violation_count integer

---The last four are missing until it is measured.
---@class assay.Reference
---@field columns string[]
---@field parent_dataset string
---@field parent_columns string[]
---@field is_declared boolean
---@field strength number?
---@field orphan_count integer?
---@field checked_count integer?
---@field parent_version integer?

---A row of assay_snapshots, and all that was found in that load.
---@class assay.Profile
---@field snapshot_id integer
---@field dataset string
---@field version integer
---@field label string?
---@field source string
---@field loaded_at string
---@field row_count integer
---@field column_count integer
---@field rejected_count integer
---@field duplicate_rows integer
---@field rows_table string?
---@field is_redacted boolean Its values were left out, by --redact or `assay share`.
---@field is_sample boolean
---@field listed_rows integer?
---@field isolation string? For a load from a server, like the next.
---@field database_name string?
---@field imported_from string? A file of SSIS results. Any figure of such a profile may be missing.
---@field standing string?
---@field baseline_id integer?
---@field comparison "value"|"text"|"ignore-case"
---@field columns assay.Column[]|table<string, assay.Column> In order, and by name.
---@field primary_key string[]? The declared one, or else the likely one.
---@field unique_keys string[][] The other declared ones.
---@field keys {columns: string[], strength: number, repeat_count: integer}[]
---@field dependencies assay.Dependency[] The informative ones, the best first.
---@field references assay.Reference[] The declared and the likely foreign keys.
---@field findings assay.Finding[]
---@field metrics table<string, number|string>

---@alias assay.Select fun(sql: string, ...): table[], string[]

local profile = {}

local OF_COLUMN = " WHERE snapshot_id = ?1 AND position = ?2 "

---@param rows table[]
---@param key string
---@return any[]
local function pluck(rows, key)
  local values = {}
  for i, row in ipairs(rows) do
    values[i] = row[key]
  end
  return values
end

---@param select assay.Select
---@param array string JSON.
---@return string[]
local function strings_of(select, array)
  return pluck(select("SELECT value FROM json_each(?)", array), "value")
end

---@param select assay.Select
---@param id integer
---@param position integer
---@return table<string, number|string>
local function metrics_of(select, id, position)
  local metrics, names = {}, {}
  for i, row in ipairs(select("SELECT name, value FROM assay_metric" .. OF_COLUMN, id, position)) do
    metrics[row.name], names[i] = row.value, row.name
  end
  return setmetatable(metrics, { __keys = names })
end

---@param sql string
---@return fun(select: assay.Select, id: integer, position: integer): table[]
local function listing(sql)
  return function(select, id, position)
    native.provide_lists(id)
    return (select(sql, id, position))
  end
end

local FREQUENCIES = [[SELECT value, count FROM assay_column JOIN assay_frequency ON column_id = id
  WHERE snapshot_id = ?1 AND position = ?2 AND kind = '%s' ORDER BY rank]]

-- 1 or 0 for the column c, if `assay annotate` has said whether it is personal.
local ANNOTATION = [[(SELECT is_personal FROM assay_annotation a JOIN assay_snapshot s
  USING (dataset_id) WHERE s.id = ?1 AND a.column_name = c.name COLLATE NOCASE)]]

local COLUMNS = [[SELECT column_name AS name, v.*, sum AS sum_value, CASE ]] .. ANNOTATION .. [[
    WHEN 0 THEN NULL WHEN 1 THEN coalesce(nullif(personal, ''), 'annotated as personal')
    ELSE nullif(personal, '') END AS personal, masking, is_name_hidden
  FROM assay_columns v JOIN assay_column c USING (snapshot_id, position)
  WHERE snapshot_id = ?1 ORDER BY position]]

local COLUMN_LISTS = {
  "values",
  "misfits",
  "nulls",
  "lowest",
  "highest",
  "lengths",
  "patterns",
  "histogram",
  "percentiles",
  "metrics",
  "is_personal",
  is_personal = function(select, id, position)
    local sql = [[SELECT coalesce(]] .. ANNOTATION .. [[, personal <> '' OR EXISTS (SELECT 1
      FROM assay_finding WHERE snapshot_id = ?1 AND column_name = c.name
      AND rule = 'personal data')) AS verdict FROM assay_column c]] .. OF_COLUMN
    return select(sql, id, position)[1].verdict == 1
  end,
  values = listing(FREQUENCIES:format "value"),
  misfits = listing(FREQUENCIES:format "misfit"),
  lowest = listing(FREQUENCIES:format "lowest"),
  highest = listing(FREQUENCIES:format "highest"),
  nulls = listing(
    "SELECT spelling AS value, sum(count) AS count FROM assay_nulls"
      .. OF_COLUMN
      .. "GROUP BY 1 ORDER BY 2 DESC, 1"
  ),
  lengths = listing("SELECT length, count FROM assay_lengths" .. OF_COLUMN .. "ORDER BY length"),
  patterns = listing(
    "SELECT regex, count, example, percent FROM assay_patterns" .. OF_COLUMN .. "ORDER BY rank"
  ),
  histogram = listing(
    "SELECT low, high, count FROM assay_histograms" .. OF_COLUMN .. "ORDER BY bin"
  ),
  percentiles = function(select, id, position)
    local sql = "SELECT value FROM assay_percentiles, json_each(percentiles)" .. OF_COLUMN
    return pluck(select(sql, id, position), "value")
  end,
  metrics = metrics_of,
}

---@param sql string
---@return fun(select: assay.Select, id: integer): table[]
local function with_names(sql)
  return function(select, id)
    local rows = select(sql, id)
    for _, row in ipairs(rows) do
      for key, value in pairs(row) do
        if key == "determinant" or key:find "columns$" then
          row[key] = strings_of(select, value)
        elseif key:find "^is_" then
          row[key] = value == 1
        end
      end
    end
    return rows
  end
end

local PROFILE_LISTS = {
  "metrics",
  "primary_key",
  "unique_keys",
  "keys",
  "dependencies",
  "references",
  "findings",
  metrics = metrics_of,
  primary_key = function(select, id)
    local sql = "SELECT columns FROM assay_primary_key WHERE snapshot_id = ?"
    local key = with_names(sql)(select, id)[1]
    return key and key.columns
  end,
  unique_keys = function(select, id)
    local sql = "SELECT columns FROM assay_declared_key WHERE snapshot_id = ? AND kind = 'unique'"
    return pluck(with_names(sql)(select, id), "columns")
  end,
  keys = with_names [[SELECT columns, strength, repeat_count FROM assay_keys WHERE snapshot_id = ?
    ORDER BY rank, strength DESC, columns]],
  dependencies = with_names [[SELECT determinant, dependent, strength, violation_count
    FROM assay_dependencies WHERE snapshot_id = ? AND follows_from IS NULL ORDER BY rank]],
  references = with_names [[
    SELECT columns, parent_dataset, parent_columns, is_declared, strength, orphan_count,
      checked_count, parent_version
    FROM assay_inclusions WHERE snapshot_id = ?1 AND is_likely_foreign_key
    UNION ALL SELECT columns, parent_dataset, parent_columns, true, NULL, NULL, NULL, NULL
    FROM assay_declared_key d WHERE snapshot_id = ?1 AND kind = 'foreign' AND NOT EXISTS
      (SELECT 1 FROM assay_inclusion WHERE snapshot_id = ?1 AND is_declared
       AND parent_dataset = d.parent_dataset COLLATE NOCASE)]],
  findings = function(select, id)
    local findings = select(
      "SELECT rule, kind, column_name, severity, passed, was_run, failed_count,"
        .. " checked_count, message, file, line FROM assay_finding"
        .. " WHERE snapshot_id = ? ORDER BY id",
      id
    )
    for _, finding in ipairs(findings) do
      finding.passed, finding.was_run = finding.passed == 1, finding.was_run == 1
    end
    return findings
  end,
}

---The metatable of rows that have lists. `__keys` orders the fields for the writers.
---@param keys string[] Of the fields that are there from the start.
---@param lists table
---@param select assay.Select
---@param id integer
---@return metatable
local function with_lists(keys, lists, select, id)
  table.move(lists, 1, #lists, #keys + 1, keys)
  return {
    __keys = keys,
    __index = function(row, key)
      if type(key) == "string" and lists[key] then
        row[key] = lists[key](select, id, rawget(row, "position") or 0)
      end
      return rawget(row, key)
    end,
    __pairs = function(row)
      for _, key in ipairs(lists) do
        local _ = row[key]
      end
      return next, row
    end,
  }
end

---@param select assay.Select
---@param id integer
---@return assay.Column[]
local function load_columns(select, id)
  local columns, keys = select(COLUMNS, id)
  local meta = with_lists(table.move(keys, 5, #keys, 2, { "name" }), COLUMN_LISTS, select, id)
  local by_key = {}
  for _, column in ipairs(columns) do
    column.snapshot_id, column.dataset, column.version = nil, nil, nil
    column.is_sample, column.is_name_hidden = column.is_sample == 1, column.is_name_hidden == 1
    column.is_nullable = column.is_nullable and column.is_nullable == 1
    column.min = column.min_value and native.typed(column.type, column.min_value)
    column.max = column.max_value and native.typed(column.type, column.max_value)
    column.sum = column.sum_value and native.typed(column.type, column.sum_value)
    by_key[native.name_key(column.name)] = setmetatable(column, meta)
  end
  return setmetatable(columns, {
    __index = function(_, name)
      return type(name) == "string" and by_key[native.name_key(name)] or nil
    end,
  })
end

---Each call gives tables of its own, which a script may change.
---@param id integer
---@param select? assay.Select Reads another workbench than the usual one.
---@return assay.Profile
function profile.load(id, select)
  select = select or native.run
  local rows, keys = select(
    [[
    SELECT *, coalesce((SELECT substr(setting, 9) FROM assay_option o WHERE o.snapshot_id = ?1
      AND setting GLOB 'compare=*' ORDER BY position DESC), 'value') AS comparison
    FROM assay_snapshots WHERE snapshot_id = ?1]],
    id
  )
  local loaded = rows[1] or error("the load was dropped meanwhile.", 0)
  loaded.is_redacted, loaded.is_sample = loaded.is_redacted == 1, loaded.is_sample == 1
  loaded.rows_table = loaded.rows_table or native.rows_table(id)
  loaded.columns = load_columns(select, id)
  keys[#keys + 1] = "columns"
  return setmetatable(loaded, with_lists(keys, PROFILE_LISTS, select, id))
end

---Like "orders@3".
---@param loaded assay.Profile
---@return string
function profile.title(loaded)
  return loaded.dataset .. "@" .. loaded.version
end

---@param loaded assay.Profile
---@return assay.Profile?
function profile.baseline(loaded)
  -- Repeated loads are told by their digests and sources, which a masked copy lacks.
  local row = native.run(
    "SELECT dataset || '@' || version AS title FROM assay_snapshots" .. " WHERE snapshot_id = ?",
    native.on_original(native.baseline_id, loaded.snapshot_id)
  )[1]
  return row and profile.load(native.find_snapshot(row.title))
end

---@param loaded assay.Profile
function profile.need_values(loaded)
  if loaded.is_redacted then
    error(profile.title(loaded) .. " has no values for rules: it was shared without them.", 0)
  elseif loaded.imported_from then
    error(profile.title(loaded) .. " has too few figures for rules: it was imported from SSIS.", 0)
  end
  for _, column in ipairs(loaded.rows_table and {} or loaded.columns) do
    if column.masking then
      error(profile.title(loaded) .. " has too few values for rules: it was shared masked.", 0)
    end
  end
end

---@param loaded assay.Profile
function profile.need_whole(loaded)
  if loaded.is_sample then
    error(
      profile.title(loaded) .. " is a sample, which cannot tell of keys, references or totals.",
      0
    )
  end
end

profile.pluck = pluck

return profile
