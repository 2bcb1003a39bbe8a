-- A dataset's statistics over its latest snapshots.
local native = require "assay.native"

local history = {}

local SNAPSHOTS = [[SELECT version, label, loaded_at, standing, nullif(is_sample, 0) AS is_sample
  FROM assay_snapshot WHERE dataset_id = (SELECT dataset_id FROM assay_snapshot WHERE id = ?)
  ORDER BY version]]

---@param series assay.Series
---@param first integer The index of the first snapshot that is shown.
---@return table? described Nothing for a percentage that is always zero.
local function describe_series(series, first)
  local values, unusual, is_worth_showing = {}, {}, false
  for i = first, #series.values do
    local value = series.values[i]
    values[#values + 1] = value
    unusual[#unusual + 1] = series.is_unusual[i] and i - first or nil
    is_worth_showing = is_worth_showing
      or (value and (value ~= 0 or not series.statistic:find "_share$"))
  end
  return is_worth_showing
      and {
        column = series.column_name,
        statistic = series.statistic,
        is_metric = series.is_metric,
        values = values,
        unusual = unusual[1] and unusual,
      }
    or nil
end

---@param snapshot assay.Profile
---@param changes report.Change[]
---@param limits report.Limits
---@return table? described Nothing if the dataset has only one snapshot.
function history.describe(snapshot, changes, limits)
  local snapshots = native.run(SNAPSHOTS, snapshot.snapshot_id)
  if #snapshots < 2 then
    return nil
  end
  local has_changed = {}
  for _, change in ipairs(changes) do
    has_changed[change.is_significant == 1 and change.column_name or false] = true
  end
  local first, listed = math.max(1, #snapshots - limits.snapshots + 1), {}
  for _, series in ipairs(native.history(snapshot.snapshot_id, limits.trends == "all")) do
    local name = series.column_name
    local is_wanted = not name or limits.trends ~= "changed" or has_changed[name]
    if is_wanted then
      listed[#listed + 1] = describe_series(series, first)
    end
  end
  local shown = table.move(snapshots, first, #snapshots, 1, {})
  return { snapshots = shown, total = #snapshots, series = listed }
end

return history
