-- The executions in a log of SSIS, with the bars of their timelines.
local detail = require "report.detail"
local native = require "assay.native"

local timings = {}

local MAX_EXECUTIONS = 1000
local MAX_TASKS = 1000 -- of one timeline
local MAX_BARS = 100 -- of one task; past that, a bar stands for several iterations
local MAX_ERRORS = 50
local FIRST_SLOWEST = 5 -- this many of the slowest executions get a timeline, beside the latest

local TASK = [[SELECT name, kind, known_by, path, substr(source_id, 1, 8) AS id FROM assay_task
  WHERE snapshot_id = ? AND number = ?]]

local EXECUTIONS = [[SELECT * FROM (SELECT number, execution_id AS id, package, started_at, seconds,
    status, count(*) OVER () AS total
  FROM assay_task_execution WHERE snapshot_id = ? ORDER BY started_at DESC, number DESC LIMIT ?)
  ORDER BY started_at, number]]

local TOTALS = [[SELECT * FROM (SELECT number, task, total_seconds AS seconds, run_count,
    total_status AS status, usual_seconds AS usual, other_count AS others, count(*) OVER () AS total
  FROM assay_task_run WHERE snapshot_id = ? AND execution = ? AND iteration = 1
  ORDER BY total_status = 'succeeded', total_seconds DESC LIMIT ?) ORDER BY number]]

-- Times are in seconds from the execution's start. Each status gets a bar of its own.
local BARS = [[SELECT task, status, count(*) AS count, sum(seconds) AS seconds,
    round((julianday(min(started_at)) - julianday(?3)) * 86400, 3) AS start,
    round((julianday(max(ended_at)) - julianday(?3)) * 86400, 3) AS stop,
    min(error_position) AS error_position
  FROM (SELECT *, (iteration - 1) * ?4 / count(*) OVER (PARTITION BY task) AS part
    FROM assay_task_run WHERE snapshot_id = ?1 AND execution = ?2)
  GROUP BY task, part, status ORDER BY min(number)]]

---@param snapshot assay.Profile
---@param position integer
---@return string|true|nil
local function find_message(snapshot, position)
  for _, column in ipairs(snapshot.rows_table and snapshot.columns or {}) do
    if column.name == "message" then
      local numbers = ("[%d]"):format(position)
      local cells = native.on_original(native.cells, snapshot.snapshot_id, numbers)[1]
      return cells and cells[column.position + 1] or nil
    end
  end
end

---@param execution table
---@param snapshot assay.Profile
---@param limits report.Limits
---@return integer size In bars.
local function add_timeline(execution, snapshot, limits)
  local id, number = snapshot.snapshot_id, execution.number
  local totals, by_task, size, errors = native.run(TOTALS, id, number, MAX_TASKS), {}, 0, 0
  execution.totals, execution.task_count = totals, totals[1] and totals[1].total
  for _, total in ipairs(totals) do
    by_task[total.task], total.bars, total.number, total.total = total, {}, nil, nil
  end
  for _, bar in ipairs(native.run(BARS, id, number, execution.started_at, MAX_BARS)) do
    local total = by_task[bar.task]
    if total then
      size = size + 1
      table.insert(total.bars,
        { bar.start or false, bar.stop or false, bar.seconds or false, bar.count, bar.status })
    end
    if total and bar.error_position and not total.error and errors < MAX_ERRORS then
      local message = find_message(snapshot, bar.error_position)
      total.error, errors = detail.cut(message, limits), errors + 1
    end
  end
  return size
end

---Lists the tasks that the timelines show. Each total then names its task by its index in the list.
---@param snapshot assay.Profile
---@param executions table[]
---@return table[]
local function list_tasks(snapshot, executions)
  local tasks, places = {}, {}
  for _, execution in ipairs(executions) do
    for _, total in ipairs(execution.totals or {}) do
      if not places[total.task] then
        places[total.task] = #tasks
        tasks[#tasks + 1] = native.run(TASK, snapshot.snapshot_id, total.task)[1]
      end
      total.task = places[total.task]
    end
  end
  return tasks
end

---Orders executions by which gets a timeline first: the latest, alternating with the slowest.
---@param executions table[] In order of time.
---@return table[] ranked Some come twice.
local function rank(executions)
  local slowest, ranked = table.move(executions, 1, #executions, 1, {}), {}
  table.sort(slowest, function(a, b)
    return a.seconds > b.seconds or (a.seconds == b.seconds and a.number > b.number)
  end)
  for i = 1, #executions do
    ranked[#ranked + 1] = executions[#executions + 1 - i]
    ranked[#ranked + 1] = i <= FIRST_SLOWEST and slowest[i] or nil
  end
  return ranked
end

---@param snapshot assay.Profile
---@param limits report.Limits
---@return table? described Nothing if the snapshot is not a log, or if its task names are masked.
function timings.describe(snapshot, limits)
  local executions = native.run(EXECUTIONS, snapshot.snapshot_id, MAX_EXECUTIONS)
  if not executions[1] then
    return nil
  end
  local count, bars_left = executions[1].total, limits.bars
  for _, execution in ipairs(rank(executions)) do
    if bars_left > 0 and not execution.totals then
      bars_left = bars_left - add_timeline(execution, snapshot, limits)
      native.report_progress()
    end
    execution.total = nil
  end
  local tasks = list_tasks(snapshot, executions)
  return { tasks = tasks, executions = executions, execution_count = count }
end

return timings
