-- One round of `assay check`. It runs the rule files, which only declare their rules. Then it
-- computes the metrics, evaluates the rules, and stores the findings and each snapshot's check
-- status.
local dataset = require "assay.dataset"
local declaring = require "assay.declaring"
local evaluation = require "assay.evaluation"
local findings = require "assay.findings"
local native = require "assay.native"
local profile = require "assay.profile"
local Rule = require "assay.rule"

local CELLS_BETWEEN_COLLECTIONS = 1000000

---@class assay.CheckRequest
---@field files string[]
---@field targets string[] Snapshots like "orders@3". If empty, the rules name what is checked.
---@field bound string[] The snapshots that their datasets' names mean in this check.

---@class assay.Run
---@field snapshots assay.Snapshots
---@field is_target table<integer, boolean>? By snapshot. Missing if the command names none.
---@field is_used table<integer, boolean> By snapshot: some script has asked for it.
---@field checked assay.Profile[]
---@field rules table<integer, assay.Rule[]> By snapshot.
---@field subjects table<assay.Script, table<string, boolean>> The datasets of each script that ran.
---@field skipped table<string, boolean> Datasets that have rules, but are not being checked.
---@field problems string[]
---@field is_in_doubt boolean? The command looks like a mistake, so no snapshot may pass.

-- The script that the implicit rejected_lines rule is said to come from.
local REJECTED_LINES = { path = "check", file = "check" }

---@param request assay.CheckRequest
---@return assay.Run
local function begin(request)
  local run = { is_used = {}, checked = {}, rules = {}, skipped = {}, problems = {} }
  run.subjects = {}
  local by_id, by_key = {}, {}
  local function load_profile(reference)
    local id = native.find_snapshot(reference)
    by_id[id] = by_id[id] or profile.load(id)
    return by_id[id]
  end
  for _, reference in ipairs(request.bound) do
    by_key[native.name_key(reference:match "^[^@]*")] = reference
  end
  local function find(reference)
    local bound = by_key[native.name_key(reference:match "^(.*)@baseline$" or "@")]
    local before = bound
      and (profile.baseline(load_profile(bound)) or error(bound .. " has no baseline.", 0))
    local found = before or load_profile(by_key[native.name_key(reference)] or reference)
    run.is_used[found.snapshot_id] = true
    return found
  end
  for i, reference in ipairs(request.targets) do
    run.is_target, run.checked[i] = run.is_target or {}, load_profile(reference)
    run.is_target[run.checked[i].snapshot_id], run.rules[run.checked[i].snapshot_id] = true, {}
  end
  run.snapshots = {
    find = find,
    all = function()
      local list = {}
      local names =
        profile.pluck(native.run "SELECT name FROM assay_dataset ORDER BY name_key", "name")
      for i, reference in ipairs(run.is_target and request.targets or names) do
        list[i] = find(reference)
      end
      return list
    end,
  }
  return run
end

---@param run assay.Run
---@param rule assay.Rule
local function add_rule(run, rule)
  local id = rule.profile.snapshot_id
  if run.is_target and not run.is_target[id] then
    run.skipped[rule.profile.dataset] = true
    return
  elseif not run.rules[id] then
    run.rules[id], run.checked[#run.checked + 1] = {}, rule.profile
  end
  table.insert(run.rules[id], rule)
end

---Runs a rule file and takes its rules. If the file fails, none of its rules run, and each snapshot
---that it is about gets a finding with the error.
---@param run assay.Run
---@param script assay.Script
local function add_script(run, script)
  local declared = declaring.run(script, run.snapshots)
  local affected, is_subject = {}, {}
  run.subjects[script] = not declared.has_failed and not declared.problems[1] and is_subject or nil
  for _, rule in ipairs(declared.rules) do
    affected[rule.profile], is_subject[rule.profile.dataset] = true, true
    if not declared.has_failed then
      add_rule(run, rule)
    end
  end
  for _, target in ipairs(run.is_target and run.checked or {}) do
    affected[target] = true
  end
  for _, problem in ipairs(declared.problems) do
    table.insert(run.problems, problem)
    for subject in pairs(affected) do
      local error_rule = Rule.new(subject, script, "script")
      error_rule.error = problem
      add_rule(run, error_rule)
    end
  end
end

---@param run assay.Run
---@param subject assay.Profile
local function add_rejected_lines(run, subject)
  local rules = run.rules[subject.snapshot_id]
  for _, rule in ipairs(rules) do
    if rule.kind == "rejected_lines" then
      return
    end
  end
  if subject.rejected_count > 0 then
    dataset
      .new(subject.dataset, { profile = subject, script = REJECTED_LINES, rules = rules })
      :rejected_lines()
  end
end

---Reports rules and snapshots that do not match up. A data file that was loaded under the wrong
---dataset name has no rules, and must not pass for that reason.
---@param run assay.Run
---@param has_rules boolean
local function look_for_mistakes(run, has_rules)
  local skipped = table.concat(require("assay.statistics").sorted_keys(run.skipped, {}), ", ")
  local unused = {}
  for _, subject in ipairs(run.checked) do
    unused[#unused + 1] = not run.is_used[subject.snapshot_id] and profile.title(subject) or nil
  end
  if #unused > 0 and skipped ~= "" then
    table.insert(
      run.problems,
      (
        "no rule is about %s, and those about %s did not run.\n"
        .. "  To load a file as another dataset, add --as NAME."
      ):format(table.concat(unused, ", "), skipped)
    )
  elseif not has_rules and #run.problems == 0 then
    table.insert(
      run.problems,
      "no rule ran" .. (skipped ~= "" and ": they are about " .. skipped or "") .. "."
    )
  elseif skipped ~= "" then
    native.notice(
      ("the rules about %s did not run, since the command names other datasets."):format(skipped)
    )
  elseif #unused > 0 and has_rules then
    native.notice(("no rule is about %s."):format(table.concat(unused, ", ")))
  end
end

---Metrics are stored before the other rules run, so that those can set bounds on them.
---@param run assay.Run
---@param scripts assay.Script[]
local function store_metrics(run, scripts)
  for _, subject in ipairs(run.checked) do
    local metrics, has_error = {}, {}
    for _, rule in ipairs(run.rules[subject.snapshot_id]) do
      if rule.kind == "metric" then
        evaluation.measure(rule)
        findings.reuse_if_pruned(rule)
        rule.verdict = { passed = true, message = "stored" }
        metrics[#metrics + 1] = not rule.error and rule or nil
      end
      has_error[rule.script] = has_error[rule.script]
        or (rule.error and (rule.kind == "metric" or rule.kind == "script"))
    end
    native.transaction(function()
      for _, script in ipairs(scripts) do
        -- Earlier metrics are kept if they cannot be computed again, for example after pruning.
        if not has_error[script] then
          findings.forget("assay_metric", subject.snapshot_id, findings.file_of(script))
        end
      end
      for _, rule in ipairs(metrics) do
        findings.add_metric(rule)
      end
    end)
  end
end

---@param run assay.Run
---@param subject assay.Profile
---@param scripts assay.Script[]
---@param finding_ids integer[]
local function store_findings(run, subject, scripts, finding_ids)
  for _, script in ipairs { REJECTED_LINES, table.unpack(scripts) } do
    findings.forget("assay_finding", subject.snapshot_id, findings.file_of(script))
  end
  local has_failed = false
  for _, rule in ipairs(run.rules[subject.snapshot_id]) do
    if rule.error or rule.kind ~= "metric" then
      finding_ids[#finding_ids + 1] = findings.add(rule)
      has_failed = has_failed
        or not rule.error and not rule.verdict.passed and rule.severity == "error"
    end
  end
  local is_decided = not run.is_in_doubt and not findings.has_unfinished(subject.snapshot_id)
  -- Only rule files decide the status, and built-in warnings do not. A snapshot keeps its status if
  -- rules could not run and its rows are gone.
  if has_failed or (#scripts > 0 and (is_decided or subject.rows_table)) then
    native.set_check_status(
      subject.snapshot_id,
      has_failed and "failed" or is_decided and "passed" or "undecided"
    )
  end
end

---@param rule assay.Rule
---@return string
local function error_with_position(rule)
  local message = rule.error --[[@as string]]
  return message:find "^[^\n]-%.[Ll][Uu][Aa]:%d+: " and message
    or evaluation.position(rule) .. ": " .. message
end

---@param request assay.CheckRequest
---@return {snapshot_ids: integer[], finding_ids: integer[], problems: string[]}
return function(request)
  local run, scripts, finding_ids = begin(request), {}, {}
  for i, path in ipairs(request.files) do
    scripts[i] = { path = path }
    add_script(run, scripts[i])
  end
  local has_rules, problem_count = false, #run.problems
  for _, rules in pairs(run.rules) do
    has_rules = has_rules or #rules > 0
  end
  if #scripts > 0 then
    look_for_mistakes(run, has_rules)
  end
  run.is_in_doubt = #run.problems > problem_count
  store_metrics(run, scripts)
  local held_cells = 0
  for _, subject in ipairs(run.checked) do
    add_rejected_lines(run, subject)
    evaluation.run(run.rules[subject.snapshot_id], true)
    for _, rule in ipairs(run.rules[subject.snapshot_id]) do
      findings.reuse_if_pruned(rule)
      if rule.error and rule.kind ~= "script" then
        rule.error = error_with_position(rule)
        table.insert(run.problems, rule.error)
      elseif not rule.error and rule.verdict.passed and rule.caveat then
        native.notice(
          ("%s: %s passed, but %s."):format(evaluation.position(rule), rule.name, rule.caveat)
        )
      end
    end
    -- Lua does not know how much memory the loaded columns take, so it must be told to collect
    -- them. A collection is slow when there are many rules, so it is done only after many cells.
    held_cells = held_cells + (subject.row_count or 0) * subject.column_count
    if held_cells > CELLS_BETWEEN_COLLECTIONS then
      held_cells = 0
      collectgarbage()
    end
  end
  native.transaction(function()
    for _, subject in ipairs(run.checked) do
      store_findings(run, subject, scripts, finding_ids)
    end
    -- If the command names snapshots, a script that uses assay.datasets() has not seen the rest.
    local has_seen_all = not run.is_target and not run.is_in_doubt
    for script, is_subject in pairs(has_seen_all and run.subjects or {}) do
      findings.stop_awaiting(findings.file_of(script), is_subject)
    end
  end)
  return {
    snapshot_ids = profile.pluck(run.checked, "snapshot_id"),
    finding_ids = finding_ids,
    problems = run.problems,
  }
end
