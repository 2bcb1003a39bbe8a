-- A dataset's figures over its latest loads.
local native = require "assay.native"

local history = {}

local LOADS = [[SELECT version, label, loaded_at, standing, nullif(is_sample, 0) AS is_sample
  FROM assay_snapshot WHERE dataset_id = (SELECT dataset_id FROM assay_snapshot WHERE id = ?)
  ORDER BY version]]

---@param series assay.Series
---@param first integer The place of the first load that is shown.
---@return table? described Nothing for a share that is always none.
local function describe_series(series, first)
  local values, unusual, is_telling = {}, {}, false
  for place = first, #series.values do
    local value = series.values[place]
    values[#values + 1] = value
    unusual[#unusual + 1] = series.is_unusual[place] and place - first or nil
    is_telling = is_telling or (value and (value ~= 0 or not series.figure:find "_share$"))
  end
  return is_telling
      and {
        column = series.column_name,
        figure = series.figure,
        is_metric = series.is_metric,
        values = values,
        unusual = unusual[1] and unusual,
      }
    or nil
end

---@param loaded assay.Profile
---@param changes report.Change[]
---@param limits report.Limits
---@return table? described Nothing for a dataset's only load.
function history.describe(loaded, changes, limits)
  local loads = native.run(LOADS, loaded.snapshot_id)
  if #loads < 2 then
    return nil
  end
  local has_changed = {}
  for _, change in ipairs(changes) do
    has_changed[change.is_significant == 1 and change.column_name or false] = true
  end
  local first, listed = math.max(1, #loads - limits.loads + 1), {}
  for _, series in ipairs(native.history(loaded.snapshot_id, limits.trends == "all")) do
    local name = series.column_name
    local is_wanted = not name or limits.trends ~= "changed" or has_changed[name]
    if is_wanted then
      listed[#listed + 1] = describe_series(series, first)
    end
  end
  return { loads = table.move(loads, first, #loads, 1, {}), total = #loads, series = listed }
end

return history
