-- A snapshot's keys, dependencies and foreign keys, with their worst violations.
local detail = require "report.detail"
local native = require "assay.native"
local profile = require "assay.profile"

local constraints = {}

local FOUND = [[
  SELECT owner, d.columns, dependent, d.parent_dataset, d.parent_columns, strength, breach_count,
    d.checked_count, remark, parent_version, is_declared, count(*) OVER () AS total
  FROM assay_discovery d
  LEFT JOIN assay_inclusion i ON kind = 'inclusions' AND i.snapshot_id = ?1 AND number = owner
  WHERE d.snapshot_id = ?1 AND kind = ?2 AND is_notable
  ORDER BY place, strength DESC, d.columns LIMIT ?3]]

local VIOLATIONS = [[
  SELECT key_values, dependent_value, usual_value, count, usual_count, first_row
  FROM assay_violation WHERE snapshot_id = ? AND kind = ? AND owner = ? ORDER BY rank LIMIT ?]]

---@param array string JSON.
---@return (string|false)[]
function constraints.items_of(array)
  local items = {}
  for i, row in ipairs(native.run("SELECT value FROM json_each(?)", array)) do
    items[i] = row.value or false
  end
  return items
end

---@param found table
---@param columns string[] The constraint's columns in its own table.
---@return string option
---@return string argument As `assay rows` takes them.
local function rows_option_of(found, columns)
  local names = table.concat(columns, ",")
  if found.parent_dataset then
    local parent = ("%s@%d"):format(found.parent_dataset, found.parent_version)
    return "inclusion", ("%s:%s.%s"):format(names, parent, table.concat(found.parent_columns, ","))
  end
  return found.dependent and "dependency" or "key",
    found.dependent and names .. ":" .. found.dependent or names
end

---@param violation table
---@param excerpt report.Excerpt
local function describe_violation(violation, excerpt)
  violation.key_values = constraints.items_of(violation.key_values)
  for i, value in ipairs(violation.key_values) do
    violation.key_values[i] = detail.cut(value, excerpt.limits)
  end
  violation.dependent_value = detail.cut(violation.dependent_value, excerpt.limits)
  violation.usual_value = detail.cut(violation.usual_value, excerpt.limits)
  violation.first_row = excerpt.snapshot.rows_table and violation.first_row
end

---Adds example rows. A key's duplicates are searched for, to show them together. Orphans are
---searched for too, which fails if the parent has lost its rows. Dependencies are too many for
---that, so they use the stored first row of each violation.
---@param found table
---@param violations table[]
---@param excerpt report.Excerpt
local function add_rows(found, violations, excerpt)
  local option, argument = rows_option_of(found, found.columns)
  local about = { table.unpack(found.columns) }
  about[#about + 1] = found.dependent
  -- `assay rows` would take an arrow in a column's name for the one between the two sides.
  local is_possible = option == "key" or not argument:find "%->"
  local rows
  if excerpt.table and option ~= "dependency" then
    local stored_names = {}
    for i, name in ipairs(found.columns) do
      stored_names[i] = excerpt:stored_name(name)
    end
    local options = { [option] = select(2, rows_option_of(found, stored_names)) }
    is_possible, rows = pcall(excerpt.drill, excerpt, options, about, true)
  else
    local worst = detail.first(violations, excerpt.limits.failures)
    rows = is_possible and excerpt:ask(profile.pluck(worst, "first_row"), about, true)
  end
  found.drill, found.rows = is_possible and { "--" .. option, argument }, is_possible and rows
end

---@param found table
---@param kind string
---@param excerpt report.Excerpt
local function add_violations(found, kind, excerpt)
  local snapshot, max_count = excerpt.snapshot, excerpt.limits.violations
  local violations = native.run(VIOLATIONS, snapshot.snapshot_id, kind, found.owner, max_count)
  if snapshot.rows_table then
    add_rows(found, violations, excerpt)
  end
  if not snapshot.is_redacted then
    for _, violation in ipairs(violations) do
      describe_violation(violation, excerpt)
    end
    found.violations = violations
  end
end

---@param kind "keys"|"dependencies"|"inclusions"
---@param max_count integer
---@param excerpt report.Excerpt
---@return table[]
---@return integer total
local function list_found(kind, max_count, excerpt)
  local list = native.run(FOUND, excerpt.snapshot.snapshot_id, kind, max_count)
  local total = list[1] and list[1].total or 0
  for _, found in ipairs(list) do
    found.columns = constraints.items_of(found.columns)
    found.parent_columns = found.parent_columns and constraints.items_of(found.parent_columns)
    found.is_declared = found.is_declared == 1
    if found.strength < 1 then
      add_violations(found, kind, excerpt)
    end
    found.owner, found.total = nil, nil
  end
  return list, total
end

---A declared key is listed even if it was never measured.
---@param keys table[]
---@param snapshot_id integer
local function add_declared_keys(keys, snapshot_id)
  local by_columns = {}
  for _, key in ipairs(keys) do
    by_columns[native.page_json(key.columns)] = key
  end
  local sql = [[SELECT kind, columns FROM assay_declared_key
    WHERE snapshot_id = ? AND kind <> 'foreign' ORDER BY number]]
  for _, declared in ipairs(native.run(sql, snapshot_id)) do
    local names = constraints.items_of(declared.columns)
    local key = by_columns[native.page_json(names)]
    if not key then
      key = { columns = names }
      table.insert(keys, declared.kind == "primary" and 1 or #keys + 1, key)
    end
    key.remark = ("declared %s key"):format(declared.kind)
  end
end

---@param described table The snapshot's description, to which they are added.
---@param excerpt report.Excerpt
function constraints.add(described, excerpt)
  local snapshot, max_count = excerpt.snapshot, excerpt.limits.constraints
  local sql = "SELECT DISTINCT kind FROM assay_search WHERE snapshot_id = ?"
  described.searched = profile.pluck(native.run(sql, snapshot.snapshot_id), "kind")
  described.primary_key = snapshot.primary_key
  described.references = list_found("inclusions", -1, excerpt)
  for _, reference in ipairs(snapshot.references) do
    described.references[#described.references + 1] = not reference.strength and reference or nil
  end
  local key_count, dependency_count
  described.keys, key_count = list_found("keys", max_count, excerpt)
  described.dependencies, dependency_count = list_found("dependencies", max_count, excerpt)
  described.more_keys = key_count > max_count and key_count - max_count
  described.more_dependencies = dependency_count > max_count and dependency_count - max_count
  add_declared_keys(described.keys, snapshot.snapshot_id)
end

return constraints
