-- Works out which earlier steps a step depends on, from the datasets that each one names. This is
-- done before anything runs, so that a dry run can show it.
local native = require "assay.native"
local words = require "assay.words"

local needs = {}

---@param reference string Like "orders" or "orders@-1".
---@return string
local function key_of(reference)
  return native.name_key(reference:match "^[^@]*")
end

---Whether the name is that of another program's table or view, which may show any dataset.
---@param name string
---@return boolean
local function is_added_table(name)
  local sql = [[SELECT 1 FROM pragma_table_xinfo(?1) WHERE ?2 NOT GLOB 'assay_*'
    AND NOT EXISTS (SELECT 1 FROM assay_dataset WHERE name_key = ?2)]]
  return native.run(sql, name, native.name_key(name))[1] ~= nil
end

---Sets the step's `named` and `reads`. A step that names no dataset gets no `reads`.
---@param step assay.Step
local function find_reads(step)
  local is_parsed, in_sql = pcall(native.tables_named, step.sql or "")
  if not is_parsed then
    words.fail("sql: %s", in_sql)
  end
  local is_read, has_rules, reads_any = {}, false, false
  step.named = {}
  for _, name in ipairs(in_sql) do
    if is_added_table(name) then
      reads_any = true
    else
      table.insert(step.named, name:match "^[^@]*")
    end
  end
  for _, argument in ipairs(step.datasets or {}) do
    if step.kind == "check" and argument:lower():find "%.lua$" then
      local reads = require "assay.rule_reads"(argument)
      has_rules, reads_any = true, reads_any or reads.is_open
      for _, name in ipairs(reads.names) do
        -- A rule on a result view, like assay_columns, may be about any dataset.
        reads_any = reads_any or key_of(name):find "^assay_" ~= nil or is_added_table(name)
        is_read[key_of(name)] = true
      end
    else
      table.insert(step.named, argument:match "^[^@]*")
    end
  end
  for _, name in ipairs(step.named) do
    is_read[key_of(name)] = true
  end
  step.reads = (step.named[1] or has_rules or step.sql)
    and function(dataset)
      return reads_any or is_read[native.name_key(dataset)] or false
    end
end

---A step that changes data for good waits for the checks. A step that only shows data does not.
local WAITS_FOR_CHECKS = { derive = true, prune = true }
local NAMES_ALL_BY_DEFAULT = { prune = true, publish = true }

---@param step assay.Step
---@param earlier assay.Step
---@param reads_unloaded boolean The step reads a dataset that no step is known to load.
---@return boolean
local function depends_on(step, earlier, reads_unloaded)
  local reads = step.reads
  if earlier.kind == "check" then
    if step.kind == "publish" or (step.kind == "prune" and not reads) then
      return true
    end
    for _, name in ipairs(WAITS_FOR_CHECKS[step.kind] and earlier.reads and step.named or {}) do
      if earlier.reads(name) then
        return true
      end
    end
    return false
  elseif earlier.kind ~= "load" and earlier.kind ~= "derive" then
    return false
  elseif
    step.dataset
    and earlier.dataset
    and native.name_key(step.dataset) == native.name_key(earlier.dataset)
  then
    return true
  elseif not reads then
    return NAMES_ALL_BY_DEFAULT[step.kind] or false
  end
  return earlier.dataset and reads(earlier.dataset)
    or not earlier.dataset and (reads_unloaded or step.kind == "check")
end

---@param step assay.Step
---@param name string
---@return boolean
local function is_called(step, name)
  local key = native.name_key(name)
  return native.name_key(step.name) == key or native.name_key(step.group or "\n") == key
end

---Returns the indexes in `earlier` of the steps that this one depends on.
---@param step assay.Step
---@param earlier assay.Step[]
---@param is_loaded table<string, boolean> By a dataset's key: whether an earlier step loads it.
---@return integer[]
function needs.find(step, earlier, is_loaded)
  find_reads(step)
  local reads_unloaded, is_after, places = false, {}, {}
  for _, name in ipairs(step.named) do
    reads_unloaded = reads_unloaded or not is_loaded[native.name_key(name)]
  end
  for _, name in ipairs(step.after) do
    local is_found = false
    for _, other in ipairs(earlier) do
      if is_called(other, name) then
        is_after[other], is_found = true, true
      end
    end
    if not is_found then
      words.fail("after names %s, which is not an earlier step or group.", name)
    end
  end
  local is_free = step.kind == "load"
    and not step.after[1]
    and not is_loaded[native.name_key(step.dataset or "")]
  for place, other in ipairs(is_free and {} or earlier) do
    if is_after[other] or depends_on(step, other, reads_unloaded) then
      table.insert(places, place)
    end
  end
  return places
end

return needs
