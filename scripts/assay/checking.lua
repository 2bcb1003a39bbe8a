-- One run of `assay check`: rule files in, findings and each load's standing stored.
local dataset = require "assay.dataset"
local declaring = require "assay.declaring"
local evaluation = require "assay.evaluation"
local findings = require "assay.findings"
local native = require "assay.native"
local profile = require "assay.profile"
local Rule = require "assay.rule"

local MANY_CELLS = 1000000

---@class assay.CheckRequest
---@field files string[]
---@field targets string[] The loads to check, like "orders@3"; with none, whatever the rules name.
---@field bound string[] The loads that their datasets' names stand for.

---@class assay.Run
---@field loads assay.Loads
---@field is_target table<integer, boolean>? Missing if the command names no load.
---@field is_used table<integer, boolean> Some script has asked for it.
---@field checked assay.Profile[]
---@field rules table<integer, assay.Rule[]> By snapshot.
---@field subjects table<assay.Script, table<string, boolean>> The datasets of each script that ran.
---@field passed_over table<string, boolean>
---@field problems string[]
---@field is_in_doubt boolean? The command as a whole looks mistaken.

local REJECTED_LINES = { path = "check", file = "check" }

---@param request assay.CheckRequest
---@return assay.Run
local function begin(request)
  local run = { is_used = {}, checked = {}, rules = {}, passed_over = {}, problems = {} }
  run.subjects = {}
  local by_id, by_key = {}, {}
  local function load(reference)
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
      and (profile.baseline(load(bound)) or error(bound .. " has no baseline.", 0))
    local found = before or load(by_key[native.name_key(reference)] or reference)
    run.is_used[found.snapshot_id] = true
    return found
  end
  for i, reference in ipairs(request.targets) do
    run.is_target, run.checked[i] = run.is_target or {}, load(reference)
    run.is_target[run.checked[i].snapshot_id], run.rules[run.checked[i].snapshot_id] = true, {}
  end
  run.loads = {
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
    run.passed_over[rule.profile.dataset] = true
    return
  elseif not run.rules[id] then
    run.rules[id], run.checked[#run.checked + 1] = {}, rule.profile
  end
  table.insert(run.rules[id], rule)
end

---None of a broken script's rules run. Each load that it bears on gets a finding that says so.
---@param run assay.Run
---@param script assay.Script
local function add_script(run, script)
  local declared = declaring.run(script, run.loads)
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
      local stand_in = Rule.new(subject, script, "script")
      stand_in.error = problem
      add_rule(run, stand_in)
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

---A file that is checked under the wrong name must not pass.
---@param run assay.Run
---@param has_rules boolean
local function look_for_mistakes(run, has_rules)
  local passed_over = table.concat(require("assay.figures").labels(run.passed_over, {}), ", ")
  local unused = {}
  for _, subject in ipairs(run.checked) do
    unused[#unused + 1] = not run.is_used[subject.snapshot_id] and profile.title(subject) or nil
  end
  if #unused > 0 and passed_over ~= "" then
    table.insert(
      run.problems,
      (
        "no rule is about %s, and those about %s did not run.\n"
        .. "  To load a file as another dataset, add --as NAME."
      ):format(table.concat(unused, ", "), passed_over)
    )
  elseif not has_rules and #run.problems == 0 then
    table.insert(
      run.problems,
      "no rule ran" .. (passed_over ~= "" and ": they are about " .. passed_over or "") .. "."
    )
  elseif passed_over ~= "" then
    native.notice(
      ("the rules about %s did not run, since the command names other loads."):format(passed_over)
    )
  elseif #unused > 0 and has_rules then
    native.notice(("no rule is about %s."):format(table.concat(unused, ", ")))
  end
end

---Metrics come first, so that rules can bound them.
---@param run assay.Run
---@param scripts assay.Script[]
local function store_metrics(run, scripts)
  for _, subject in ipairs(run.checked) do
    local metrics, has_fault = {}, {}
    for _, rule in ipairs(run.rules[subject.snapshot_id]) do
      if rule.kind == "metric" then
        evaluation.measure(rule)
        findings.recall_if_pruned(rule)
        rule.verdict = { passed = true, message = "stored" }
        metrics[#metrics + 1] = not rule.error and rule or nil
      end
      has_fault[rule.script] = has_fault[rule.script]
        or (rule.error and (rule.kind == "metric" or rule.kind == "script"))
    end
    native.transaction(function()
      for _, script in ipairs(scripts) do
        -- What cannot be measured again, as after pruning, is kept.
        if not has_fault[script] then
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
  -- A load whose rows are gone is no worse for that, and warnings alone settle nothing.
  if has_failed or (#scripts > 0 and (is_decided or subject.rows_table)) then
    native.set_check_status(
      subject.snapshot_id,
      has_failed and "failed" or is_decided and "passed" or "undecided"
    )
  end
end

---@param rule assay.Rule
---@return string
local function place_fault(rule)
  local fault = rule.error --[[@as string]]
  return fault:find "^[^\n]-%.[Ll][Uu][Aa]:%d+: " and fault
    or evaluation.place(rule) .. ": " .. fault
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
      findings.recall_if_pruned(rule)
      if rule.error and rule.kind ~= "script" then
        rule.error = place_fault(rule)
        table.insert(run.problems, rule.error)
      elseif not rule.error and rule.verdict.passed and rule.caveat then
        native.notice(
          ("%s: %s passed, but %s."):format(evaluation.place(rule), rule.name, rule.caveat)
        )
      end
    end
    -- Lua does not know how large the columns are that it holds, and a collection costs as much as
    -- all the loads' rules.
    held_cells = held_cells + (subject.row_count or 0) * subject.column_count
    if held_cells > MANY_CELLS then
      held_cells = 0
      collectgarbage()
    end
  end
  native.transaction(function()
    for _, subject in ipairs(run.checked) do
      store_findings(run, subject, scripts, finding_ids)
    end
    -- With loads named, a script that goes through assay.datasets() has not seen the others.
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
