-- The HTML report: the snapshots' results as JSON, and the page under page/ that draws them. These
-- scripts read a masked copy of the workbench, so masked values never reach them.
local assets = require "report.assets"
local columns = require "report.columns"
local detail = require "report.detail"
local snapshots = require "report.snapshots"
local native = require "assay.native"

local OPENING = [[
<!DOCTYPE html>
<!-- An assay report: its style, its data as JSON, and the script that draws it. -->
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; base-uri 'none'; ]]
  .. [[form-action 'none'; style-src 'sha256-%s'; script-src 'sha256-%s'; ]]
  .. [[require-trusted-types-for 'script'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="referrer" content="no-referrer">
<title>assay report</title>
<style>%s</style>
</head>
<body>
<noscript>This report is drawn by a script inside the file. Open it in a browser.</noscript>
<script type="application/json" id="report">]]

---A snapshot of the report, and for `assay diff` the one that it was compared with.
---@class report.Subject
---@field id integer
---@field before_id integer?

---@param references string[]
---@param pair_ids integer[]? The old and the new id of each comparison. A missing new one is 0.
---@return report.Subject[]
local function find_subjects(references, pair_ids)
  local subjects, is_listed = {}, {}
  for i = 1, pair_ids and #pair_ids or 0, 2 do
    local old, new = pair_ids[i], pair_ids[i + 1]
    if old ~= 0 then
      subjects[#subjects + 1] = new == 0 and { id = old } or { id = new, before_id = old }
    end
  end
  for _, reference in ipairs(pair_ids and {} or references) do
    local id = native.find_snapshot(reference)
    subjects[#subjects + 1], is_listed[id] = not is_listed[id] and { id = id } or nil, true
  end
  return subjects
end

---@param subjects report.Subject[]
---@return integer
local function count_columns(subjects)
  local count, sql = 0, "SELECT count(*) AS count FROM assay_column WHERE snapshot_id = ?"
  for _, subject in ipairs(subjects) do
    count = count + native.run(sql, subject.id)[1].count
  end
  return count
end

---@param api assay.ExportApi
---@param references string[]
---@param pair_ids integer[]? Only for the report of a diff.
return function(api, references, pair_ids)
  local options = api.options
  local subjects = find_subjects(references, pair_ids)
  local limits = detail.choose(#subjects, count_columns(subjects))
  limits.with_rows = options["with-rows"] ~= nil
  limits.with_lines = limits.with_rows or options["show-personal"] ~= nil
  local style, script = assets.style(), assets.script()
  api.write(OPENING:format(native.sha256(style), native.sha256(script), style))
  api.write('{"about":', native.page_json {
    written_at = os.date "!%Y-%m-%dT%H:%M:%SZ",
    workbench = options.db ~= "assay.db" and options.db,
    is_diff = pair_ids ~= nil,
    shows_personal = options["show-personal"],
    with_rows = limits.with_rows,
    is_abridged = limits.is_abridged,
    statistics = columns.STATISTICS,
  }, ',\n"snapshots":[')
  for i, subject in ipairs(subjects) do
    local describe = pair_ids and snapshots.describe_changes or snapshots.describe
    api.write(i > 1 and ",\n" or "\n", native.page_json(describe(subject, limits)))
    native.report_progress()
  end
  api.write(']}</script>\n<script type="module">', script, "</script>\n</body>\n</html>\n")
end
