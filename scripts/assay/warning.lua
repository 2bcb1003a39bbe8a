-- Runs the built-in rules on one snapshot, and stores their failures as warnings.
local built_in = require "assay.built_in"
local findings = require "assay.findings"
local native = require "assay.native"
local profile = require "assay.profile"

---@param request {snapshot_id: integer, reads_rows: boolean}
---@return {finding_ids: integer[]}
return function(request)
  local snapshot = profile.load(request.snapshot_id)
  profile.need_values(snapshot)
  local rules, ids =
    built_in.run(snapshot, request.reads_rows and snapshot.rows_table ~= nil), {}
  native.transaction(function()
    findings.forget("assay_finding", snapshot.snapshot_id, "built-in")
    for _, rule in ipairs(rules) do
      ids[#ids + 1] = rule.verdict and not rule.verdict.passed and findings.add(rule) or nil
    end
  end)
  return { finding_ids = ids }
end
