-- Stores the findings of rules, and the values of metrics.
local native = require "assay.native"
local profile = require "assay.profile"

local findings = {}

---The name under which a script's results are kept.
---@param script assay.Script
---@return string
function findings.file_of(script)
  return script.file
    or script.is_built_in and "built-in"
    or native.real_path(script.path)
    or script.path
end

---@param table_name "assay_finding"|"assay_metric"
---@param snapshot_id integer
---@param file string
function findings.forget(table_name, snapshot_id, file)
  native.run(
    ("DELETE FROM %s WHERE snapshot_id = ? AND file = ?"):format(table_name),
    snapshot_id,
    file
  )
end

---Whether any rule file has a rule that could not run on this snapshot, or has yet to check it.
---@param snapshot_id integer
---@return boolean
function findings.has_unfinished(snapshot_id)
  return native.run(
    "SELECT 1 FROM assay_finding WHERE snapshot_id = ? AND NOT was_run",
    snapshot_id
  )[1] ~= nil
end

---Before a job runs a rule file, it knows only which datasets the file may be about, and marks
---their snapshots as waiting for it. This ends the wait of those that the file has no rules for.
---They get the check status that they would have had without the file.
---@param file string
---@param is_subject table<string, boolean> By the names of the datasets that it has rules for.
function findings.stop_awaiting(file, is_subject)
  local waiting = native.run(
    [[
    SELECT f.id, snapshot_id, name FROM assay_snapshot s
    CROSS JOIN assay_finding f ON snapshot_id = s.id JOIN assay_dataset d ON d.id = dataset_id
    WHERE standing = 'undecided' AND file = ? AND kind = 'awaited']],
    file
  )
  for _, row in ipairs(waiting) do
    if not is_subject[row.name] then
      native.run("DELETE FROM assay_finding WHERE id = ?", row.id)
      native.run(
        [[
        UPDATE assay_snapshot SET standing = (SELECT iif(min(was_run), 'passed', 'undecided')
          FROM assay_finding WHERE snapshot_id = ?1 AND file <> 'built-in' GROUP BY snapshot_id)
        WHERE id = ?1]],
        row.snapshot_id
      )
    end
  end
end

---@param metric assay.Rule
---@return integer position Of its column, or 0 for the table.
local function position_of(metric)
  return metric.columns[1] and metric.columns[1].position or 0
end

-- Selects a snapshot, and the other snapshots of its dataset that have the same content.
local COPIES = [[
  SELECT copy.id FROM assay_snapshot s
  JOIN assay_snapshot copy USING (dataset_id, digest, row_count) WHERE s.id = ?1]]

---A rule that needs its baseline's rows cannot run again once they are pruned. It then keeps the
---result that it last had on a snapshot with the same content and baseline, if there is one.
---@param rule assay.Rule
function findings.reuse_if_pruned(rule)
  local baseline = rule.error and profile.baseline(rule.profile)
  if not baseline or baseline.rows_table then
    return
  end
  local title = profile.title(baseline)
  if not rule.error:find(title:gsub("%p", "%%%0") .. "%D.*were pruned") then
    return
  end
  local query = rule.kind == "metric"
      and [[
      SELECT snapshot_id, value FROM assay_metric
      WHERE snapshot_id IN (%s) AND file = ?2 AND name = ?3 AND position = ?4
      ORDER BY snapshot_id DESC]]
    or [[
      SELECT snapshot_id, passed, failed_count, checked_count, message FROM assay_finding
      WHERE snapshot_id IN (%s) AND file = ?2 AND rule = ?3 AND was_run
      ORDER BY snapshot_id DESC, line = ?4 DESC, passed]]
  local stored = native.run(
    query:format(COPIES),
    rule.profile.snapshot_id,
    findings.file_of(rule.script),
    rule.name,
    rule.kind == "metric" and position_of(rule) or rule.line
  )[1]
  if stored and native.baseline_id(stored.snapshot_id) == baseline.snapshot_id then
    stored.passed = stored.passed ~= 0
    rule.error, rule.verdict, rule.value = nil, stored, stored.value
    native.notice(("%s keeps its last result, since %s is pruned."):format(rule.name, title))
  end
end

---@param rule assay.Rule
function findings.add_metric(rule)
  native.run(
    "INSERT OR REPLACE INTO assay_metric VALUES (?, ?, ?, ?, ?, ?)",
    rule.profile.snapshot_id,
    position_of(rule),
    rule.name,
    findings.file_of(rule.script),
    rule.value,
    rule.reads_own_load and 1 or 0
  )
end

---Stores a rule's finding. A rule that could not run counts as failed, with severity "error".
---@param rule assay.Rule
---@return integer finding_id
function findings.add(rule)
  local verdict = rule.error and { passed = false, message = rule.error } or assert(rule.verdict)
  local names, has_failed = {}, not verdict.passed
  for i, name in ipairs(rule.column_names) do
    names[i] = native.json_string(name)
  end
  return native.run(
    [[
    INSERT INTO assay_finding (snapshot_id, file, line, rule, kind, column_name, columns, severity,
      passed, was_run, failed_count, checked_count, message, query, failing_rows, checked_at)
    VALUES (?, ?, ?, ?, ?, nullif(?, ''), ?, ?, ?, ?, ?, ?, ?, ?, ?, strftime('%Y-%m-%dT%H:%M:%SZ'))
    RETURNING id]],
    rule.profile.snapshot_id,
    findings.file_of(rule.script),
    rule.line,
    rule.name,
    rule.kind,
    table.concat(rule.column_names, ", "),
    "[" .. table.concat(names, ",") .. "]",
    rule.error and "error" or rule.severity,
    verdict.passed,
    not rule.error,
    verdict.failed_count or verdict.passed and 0 or nil,
    verdict.checked_count,
    has_failed and not rule.error and rule.message or verdict.message,
    has_failed and verdict.query or nil,
    has_failed and verdict.rows or nil
  )[1].id
end

return findings
