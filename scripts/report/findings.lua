-- What rules and warnings found in a snapshot, with the first failing rows.
local built_in = require "assay.built_in"
local constraints = require "report.constraints"
local detail = require "report.detail"
local native = require "assay.native"
local profile = require "assay.profile"

local findings = {}

---A row of assay_finding, and what the page adds to it.
---@class report.Finding: assay.Finding
---@field id integer?
---@field columns string[]
---@field is_built_in boolean
---@field has_rows boolean `assay rows --rule` gives them.
---@field rows integer[]?
---@field result {names: string[], rows: any[][]}? The first rows of its query.
---@field hides_result boolean?

-- Personal data is shown with its column, and is not a failure.
local FINDINGS = [[
  SELECT id, rule, kind, columns, severity, passed, was_run, failed_count, checked_count, message,
    nullif(file, 'built-in') AS file, line, file = 'built-in' AS is_built_in
  FROM assay_finding WHERE snapshot_id = ? AND (rule <> 'personal data' OR severity <> 'warn')
  ORDER BY id]]

local REJECTED = [[SELECT line, reason, text FROM assay_skipped_line
  WHERE snapshot_id = ? AND is_rejected ORDER BY rowid LIMIT ?]]

---@param snapshot assay.Profile
---@return report.Finding[]
local function read_findings(snapshot)
  local list = native.run(FINDINGS, snapshot.snapshot_id)
  for _, finding in ipairs(list) do
    finding.columns = constraints.items_of(finding.columns)
    for _, flag in ipairs { "passed", "was_run", "is_built_in" } do
      finding[flag] = finding[flag] == 1
    end
  end
  return list
end

---The built-in rules first ran without reading rows, so they are run again to find the failing
---rows.
---@param snapshot_id integer
---@return table<string, assay.RowSet> By the rule's name and its first column's position.
local function rows_of_warnings(snapshot_id)
  local rows = {}
  for _, rule in ipairs(built_in.run(profile.load(snapshot_id), true)) do
    local position = rule.columns[1] and rule.columns[1].position or 0
    rows[rule.name .. position] = rule.verdict and rule.verdict.rows
  end
  return rows
end

---@param excerpt report.Excerpt
---@return any[][] rows
---@return string[] names
local function read_rejected_lines(excerpt)
  local lines, names = native.run(REJECTED, excerpt.snapshot.snapshot_id, excerpt.limits.failures)
  for i, line in ipairs(lines) do
    lines[i] = { line.line, line.reason, line.text or false }
  end
  return lines, names
end

---@param finding report.Finding
---@param rows any[][]|false
---@param names string[]?
---@param excerpt report.Excerpt
local function add_result(finding, rows, names, excerpt)
  local is_whole_record = finding.kind == "rejected_lines"
    or (rows and #names > 1 and #names >= #excerpt.snapshot.columns)
  finding.hides_result = not rows or (is_whole_record and not excerpt.limits.with_lines)
  for _, row in ipairs(finding.hides_result and {} or rows) do
    for i, cell in ipairs(row) do
      row[i] = detail.cut(cell, excerpt.limits)
    end
  end
  finding.result = not finding.hides_result and { names = names, rows = rows } or nil
end

---@param finding report.Finding
---@param excerpt report.Excerpt
local function add_stored_rows(finding, excerpt)
  local id, max_count = excerpt.snapshot.snapshot_id, excerpt.limits.failures
  -- A query may name rows that have been pruned or dropped since.
  local is_read, rows, names =
    pcall(native.on_original, native.failures, id, finding.id, max_count)
  finding.has_rows = is_read and rows ~= nil
  if finding.has_rows and finding.kind == "rejected_lines" then
    rows, names = read_rejected_lines(excerpt)
  end
  if finding.has_rows and (names or not rows) then
    add_result(finding, rows, names, excerpt)
  elseif finding.has_rows then
    finding.rows = excerpt:ask(rows, finding.columns, true)
  end
end

---@param excerpt report.Excerpt
---@return report.Finding[]
function findings.describe(excerpt)
  local snapshot, warned = excerpt.snapshot, nil
  local list = read_findings(snapshot)
  for _, finding in ipairs(list) do
    if finding.is_built_in then
      finding.has_rows, finding.line = snapshot.rows_table and finding.failed_count and true, nil
      if finding.has_rows and excerpt.table then
        warned = warned or native.on_original(rows_of_warnings, snapshot.snapshot_id)
        local column = snapshot.columns[finding.columns[1] or false]
        local rows = warned[finding.rule .. (column and column.position or 0)]
        finding.rows = rows
          and excerpt:ask(rows:first(excerpt.limits.failures), finding.columns, true)
      end
    elseif not finding.passed and not snapshot.is_redacted then
      add_stored_rows(finding, excerpt)
    end
    finding.id = nil
  end
  return list
end

return findings
