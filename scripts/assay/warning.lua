-- Runs the built-in rules on one load, and stores their failures.
local built_in = require "assay.built_in"
local findings = require "assay.findings"
local native = require "assay.native"
local profile = require "assay.profile"

---@param request {snapshot_id: integer, reads_rows: boolean}
---@return {finding_ids: integer[]}
return function(request)
  local loaded = profile.load(request.snapshot_id)
  profile.need_values(loaded)
  local rules, ids = built_in.run(loaded, request.reads_rows and loaded.rows_table ~= nil), {}
  native.transaction(function()
    findings.forget("assay_finding", loaded.snapshot_id, "built-in")
    for _, rule in ipairs(rules) do
      ids[#ids + 1] = rule.verdict and not rule.verdict.passed and findings.add(rule) or nil
    end
  end)
  return { finding_ids = ids }
end
