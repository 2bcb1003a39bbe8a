-- Extreme outliers: a few values that a wide gap separates from all the rest. A long tail without
-- such a gap is normal, and gets no warning.
local show = assay.show

local MIN_VALUES = 10 -- distinct values that are not outliers
local GAP = 3 -- the gap must be this many times the range of the other values
local ROWS_PER_OUTLIER = 20 -- at most one row in this many is an outlier

---A number as it is, and a date as an approximate count of days.
---@param value string
---@return number
local function as_number(value)
  local year, month, day = value:match "^(%d%d%d%d)%-(%d%d)%-(%d%d)"
  return year and year * 365.25 + month * 30.4 + day or tonumber(value) --[[@as number]]
end

---@param column assay.Column
---@param ends assay.Count[] From one end inward.
---@param far_end number The opposite end of the other values.
---@return integer count Of the values beyond the gap.
local function count_beyond_gap(column, ends, far_end)
  local beyond, rows = 0, 0
  -- The range of dates counts as at least a year, since they often span only a few days.
  local min_range = column.sum_value and 0 or 365
  for i = 1, math.min(#ends - 1, column.distinct_count - MIN_VALUES) do
    rows = rows + ends[i].count
    local inner = as_number(ends[i + 1].value)
    local range = math.max(math.abs(inner - far_end), min_range)
    if
      rows * ROWS_PER_OUTLIER <= column.row_count - column.null_count
      and math.abs(as_number(ends[i].value) - inner) > GAP * range
    then
      beyond = i
    end
  end
  return beyond
end

---The quartiles rule out most columns before their lists are read.
---@param column assay.Column
---@return boolean
local function may_have_outliers(column)
  if
    column.distinct_count <= MIN_VALUES
    or not column.p5
    or column.type == "time"
    or (column.infinite_count or 0) > 0
  then
    return false
  end
  local spread = as_number(tostring(column.q3)) - as_number(tostring(column.q1))
  return as_number(column.max_value) - as_number(column.min_value) > (GAP + 1) * spread
    and #column.lowest > 0
end

---@param dataset assay.Dataset
---@param column assay.Column
local function look_at(dataset, column)
  local lowest, highest = column.lowest, column.highest
  -- Outliers at the opposite end would widen the range, so its last few values are left out.
  local inward = math.min(#lowest, column.distinct_count // 10 + 1)
  local below = count_beyond_gap(column, lowest, as_number(highest[inward].value))
  local above = count_beyond_gap(column, highest, as_number(lowest[inward].value))
  below = below > 0 and count_beyond_gap(column, lowest, as_number(highest[above + 1].value)) or 0
  above = above > 0 and count_beyond_gap(column, highest, as_number(lowest[below + 1].value)) or 0
  local outliers = table.move(highest, 1, above, below + 1, table.move(lowest, 1, below, 1, {}))
  -- Values like 9999 are reported as placeholders, and need no second warning.
  local has_real_outlier = false
  for _, item in ipairs(outliers) do
    has_real_outlier = has_real_outlier
      or not (
        item.value:find "^%-?999"
        or item.value:find "^%d%d%d0%-01%-01"
        or item.value:find "^1899"
      )
  end
  if not has_real_outlier then
    return
  end
  local low, high = lowest[below + 1].value, highest[above + 1].value
  local message = ("far from the other values, which range from %s to %s: %s"):format(
    show.value(low),
    show.value(high),
    show.list(outliers, function(item)
      return show.value(item.value)
    end, 3)
  )
  dataset:between(
    column.name,
    low,
    high,
    { name = "extreme outliers", severity = "warn", message = message }
  )
end

for _, dataset in ipairs(assay.datasets()) do
  for _, column in ipairs(dataset.profile.columns) do
    if may_have_outliers(column) then
      look_at(dataset, column)
    end
  end
end
